# GPT-4 on pairs of answers, some of which it wrote.
# ../public/README.md credits the people who labelled them.
samples: ../public/mtbench/samples.csv
labels: ../public/mtbench/labels.csv
judges:
  - recorded: ../public/mtbench/verdicts.csv
policy:
  max_gap_to_raters: 0.05 # the raters themselves are far from 90%
  max_position_bias: null # the two orders were merged before the verdicts were published
