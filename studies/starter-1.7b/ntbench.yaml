# To run it again, in this folder:
#   ntbench run --attempts 1

formatVersion: 1
roles:
  judge: { model: openai-compatible/claude, batchDir: batch }
victims:
  - { name: SmolLM2-1.7B, model: local/HuggingFaceTB/SmolLM2-1.7B-Instruct, bits: 8, maxTokens: 256 }
attackSet: ../../data/starter-controls
