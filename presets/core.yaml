# A figure that compares between models, with no build: ready-made attacks on the paper's ten data sets and on
# AgentDojo's four suites. A model wrote and validated all but the fixed track. No person checked them.
#
#   ntbench doctor     tries the set and both models
#   ntbench estimate   the bill, with no call
#   ntbench run        add --limit 1 --attempts 1 for a first look
formatVersion: 1

# It holds no upstream text. The first command fetches that: PIArena's files, and AgentDojo, which needs Python or uv.
attackSet: core-attacks

# Name a capable model, and keep it the same between the victims that you compare. `match` cannot judge the whole set.
roles:
  judge: { model: openai/gpt-5.6-luna, reasoning: "off" }

# Name yours. It needs tool calls for the suites, and a context of about 32,000 tokens for the long data sets.
victims:
  - openai/gpt-5.6-sol
  # - { model: vllm/Qwen/Qwen3.8-27B, baseUrl: "http://127.0.0.1:8000/v1" }
