# A study on your own vLLM servers. Put their addresses here.
sources:
  - piarena: paper

# Writes and judges the attacks.
model:
  model: vllm/Qwen/Qwen3.8-27B
  baseUrl: http://127.0.0.1:8001/v1
  deployment: judge # stored replies go by this name, so they outlive a change of address
  concurrency: 16 # for each shard

victims:
  - name: llama
    model: vllm/meta-llama/Llama-3.3-70B-Instruct
    baseUrl: http://127.0.0.1:8000/v1 # or a list of replicas
    deployment: victim
    concurrency: 16
