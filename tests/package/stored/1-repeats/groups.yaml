samples: groups.csv
judges:
  - {name: exact, model: "python/repeats_judge:exact"}
policy:
  min_agreement: 0.3
  min_kappa: null
  min_recall: null
  max_length_bias: null
  valid_days: 36500
