# Azure OpenAI. Put the key, and your resource's name as AZURE_OPENAI_RESOURCE, in the
# environment or in .env.
model: openai/gpt-6-luna # after openai/, the name of your deployment
# own_names: [gpt-6-luna] # the model, if the deployment has another name
base_url: https://${AZURE_OPENAI_RESOURCE}.openai.azure.com/openai/v1
api_key_env: AZURE_OPENAI_API_KEY
structured_output: true
reasoning_effort: none # for a model that must think, write low
extra_body:
  # Its models that think refuse max_tokens. Here, the name is right for any deployment.
  max_completion_tokens: 4096
