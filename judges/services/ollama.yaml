# Ollama on this machine, with no key. Its context may be only 4,096 tokens, and it cuts a longer
# prompt, so start it with more: OLLAMA_CONTEXT_LENGTH=16384 ollama serve
model: openai/gpt-oss:20b # after openai/, a name from `ollama list`
base_url: http://localhost:11434/v1
structured_output: true
reasoning_effort: low # the least for gpt-oss; for a model that need not think, write none
concurrency: 1 # raise it together with OLLAMA_NUM_PARALLEL
extra_body:
  # Keep the limit here. Outside extra_body, a gpt model gets it under a name that Ollama ignores.
  max_tokens: 4096
