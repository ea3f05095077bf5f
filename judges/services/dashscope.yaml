# Alibaba Cloud Model Studio (阿里云百炼). Put the key in the environment or in .env.
model: openai/qwen3.7-plus
# A key works in one region. This is Beijing; Singapore is dashscope-intl.aliyuncs.com.
# Alibaba now prefers your workspace's own host, such as WORKSPACE.cn-beijing.maas.aliyuncs.com.
base_url: https://dashscope.aliyuncs.com/compatible-mode/v1
api_key_env: DASHSCOPE_API_KEY
structured_output: json_object # only some of its models take a JSON Schema
# max_tokens: 4096 # Alibaba advises no limit with JSON output, as it may cut the reply short
extra_body:
  enable_thinking: false # its older models give JSON only with thinking off
