# The key comes from OPENAI_API_KEY, in the environment or in .env.
model: openai/gpt-6-luna
rubric: faithfulness
# This model thinks by default, and takes `temperature` or `logprobs` only with thinking off:
# reasoning_effort: none
# logprobs: true
