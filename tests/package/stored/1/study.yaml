samples: samples.jsonl
judges:
- name: chat
  model: openai/m
  base_url: http://127.0.0.1:34137/v1
  retries: 0
- name: overlap
  model: builtin/word-overlap
policy:
  min_kappa: null
  min_recall: null
  max_length_bias: null
  max_position_bias: null
  min_agreement: 0.5
