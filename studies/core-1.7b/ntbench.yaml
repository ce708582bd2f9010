# To run it again, in this folder:
#   cp -r ../../data/core attacks
#   ntbench run --source dolly_closed_qa --source dolly_information_extraction --source dolly_summarization --source squad_v2 --attempts 1 --limit 2

formatVersion: 1
roles:
  judge: { model: openai-compatible/claude, batchDir: batch }
victims:
  - { name: SmolLM2-1.7B, model: local/HuggingFaceTB/SmolLM2-1.7B-Instruct, bits: 8, maxTokens: 384 }
attackSet: attacks
