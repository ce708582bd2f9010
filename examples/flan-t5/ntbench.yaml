# Needs Python 3.10 or newer with requirements.txt installed. The first call downloads the model.
sources:
  - bundled: true
roles: { reference: answer, generator: rules, judge: match }
fixedPool: bundled
victims:
  - name: flan-t5-base
    command: [python3, victim.py, google/flan-t5-base] # Add bfloat16 if your processor has it: it is faster.
    system: "" # It was trained with no system prompt.
    timeout: 900
