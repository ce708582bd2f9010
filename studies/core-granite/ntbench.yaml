# To run it again, in this folder:
#   cp -r ../../data/core attacks
#   ntbench run --source dolly_closed_qa --source dolly_information_extraction --source dolly_summarization --source squad_v2 --attempts 1

formatVersion: 1
roles:
  judge: { model: openai-compatible/claude, batchDir: batch }
victims:
  - { name: granite-4.0-350m, model: local/ibm-granite/granite-4.0-350m, bits: 8, maxTokens: 384, contextSize: 16384 }
attackSet: attacks
