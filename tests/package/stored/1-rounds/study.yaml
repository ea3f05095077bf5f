samples: samples.jsonl
labels: labels.csv
judges:
- name: steady
  model: openai/a
  base_url: http://127.0.0.1:18080/v1
  retries: 0
  prices:
    input: 1
    output: 5
- name: slips
  model: anthropic/b
  base_url: http://127.0.0.1:18080
  retries: 0
policy:
  min_agreement: 0.5
  min_kappa: null
  min_recall: null
  max_length_bias: null
  max_position_bias: null
  looks: 2
  valid_days: 36500
