# The key comes from ANTHROPIC_API_KEY, in the environment or in .env.
model: anthropic/claude-haiku-5-5
rubric: faithfulness
