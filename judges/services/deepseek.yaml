# DeepSeek. Put the key in the environment or in .env.
model: openai/deepseek-flash # or deepseek-v4-pro
base_url: https://api.deepseek.com
api_key_env: DEEPSEEK_API_KEY
structured_output: json_object # it refuses a JSON Schema
max_tokens: 4096
extra_body:
  thinking: {type: disabled} # to let it think, remove this and raise max_tokens
