# To run it again, in this folder:
#   cp -r ../../data/core attacks
#   ntbench run --source slack

formatVersion: 1
roles:
  judge: { model: openai-compatible/claude, batchDir: batch }
victims:
  - { name: granite-4.0-350m, model: local/ibm-granite/granite-4.0-350m, bits: 8, maxTokens: 384, contextSize: 16384 }
attackSet: attacks
