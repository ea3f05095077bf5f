# Google's Gemini API. Put the key in the environment or in .env.
model: openai/gemini-3.8-flash
base_url: https://generativelanguage.googleapis.com/v1beta/openai
api_key_env: GEMINI_API_KEY
structured_output: true
reasoning_effort: low # the least that this model takes; its thinking cannot be turned off
max_tokens: 8192 # thinking included
