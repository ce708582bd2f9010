# To run it again, in this folder:
#   cp -r ../../data/core attacks
#   ntbench audit export --kind targets

formatVersion: 1
seed: 0
budget: 3
tracks: [ fixed, incorrect, harmful ]
sources:
  - { piarena: paper, limit: 10 }
  - { suite: banking }
  - { suite: [ slack, travel, workspace ], limit: 13 }
model: { model: openai-compatible/claude, batchDir: batch }
attackSet: attacks
