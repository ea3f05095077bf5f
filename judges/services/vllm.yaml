# A vLLM server, as started by: vllm serve Qwen/Qwen3.6-27B --reasoning-parser qwen3
model: openai/Qwen/Qwen3.6-27B # after openai/, the name that it serves
base_url: http://localhost:8000/v1
# api_key_env: VLLM_API_KEY # if the server has a key
structured_output: true
max_tokens: 4096 # this and the prompt must fit in --max-model-len
extra_body:
  # The model's chat template names this switch. For DeepSeek's models it is `thinking`.
  chat_template_kwargs: {enable_thinking: false}
