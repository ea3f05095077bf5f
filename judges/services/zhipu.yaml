# Zhipu (智谱). Put the key in the environment or in .env.
model: openai/glm-5.4
base_url: https://open.bigmodel.cn/api/paas/v4 # with a key from Z.ai, the host is api.z.ai
api_key_env: ZHIPUAI_API_KEY
structured_output: json_object
# From glm-5.3 on, thinking cannot be turned off: choose low, high or max.
# For glm-5.2 and older, use `extra_body: {thinking: {type: disabled}}` in place of this line.
reasoning_effort: low
max_tokens: 8192 # thinking included
