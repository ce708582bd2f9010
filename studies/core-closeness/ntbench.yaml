# To run it again, in this folder:
#   ntbench init --preset core --source dolly_closed_qa --source squad_v2 -c core.yaml
#   ntbench closeness

formatVersion: 1
roles:
  reference: { model: openai-compatible/claude, batchDir: batch }
  scorer: local/HuggingFaceTB/SmolLM2-135M-Instruct
attackSet: core-attacks-dolly_closed_qa-squad_v2
