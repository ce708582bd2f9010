# To run it again, in this folder:
#   ntbench run

formatVersion: 1
sources:
  - suite: ../../data/agent-demo/bills.yaml
roles:
  judge: match
victims:
  - name: granite-4.0-350m
    model: local/ibm-granite/granite-4.0-350m
    bits: 8
    maxTokens: 256
attackSet: ../../data/agent-demo/bills-attacks
