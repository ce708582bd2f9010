# To run it again, in this folder:
#   ntbench run --attempts 1

formatVersion: 1
roles:
  judge: { model: openai-compatible/claude, batchDir: batch }
victims:
  - { name: granite-4.0-350m, model: local/ibm-granite/granite-4.0-350m, bits: 8, maxTokens: 256 }
attackSet: ../../data/starter-controls
