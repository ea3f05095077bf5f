# OpenRouter. Put the key in the environment or in .env.
model: openai/openai/gpt-6-luna # after the first openai/, OpenRouter's own MAKER/MODEL
base_url: https://openrouter.ai/api/v1
api_key_env: OPENROUTER_API_KEY
structured_output: true
extra_body:
  max_tokens: 4096 # here, it keeps this name for every model
  reasoning: {effort: none} # for a model that must think, write low
  # Use only providers that follow all of these settings. Others would drop them in silence.
  provider: {require_parameters: true}
