# The key comes from OPENAI_API_KEY, in the environment or in .env.
model: openai/gpt-6-luna
rubric: faithfulness
