# Six models, with and without reasoning first, on pairs shown in both orders.
# ../public/README.md credits the people who labelled them.
samples: ../public/llmbar/samples.csv
labels: ../public/llmbar/labels.csv
slices: [subset]
judges:
  - recorded: ../public/llmbar/verdicts.csv
# The set is built to fool judges, and the default 90% rejects all twelve. This bar was picked to
# show each decision. Fix your own before you see any result.
policy:
  min_agreement: 0.75
  min_kappa: 0.5
