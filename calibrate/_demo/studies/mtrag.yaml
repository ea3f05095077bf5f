# Ragas and two other metrics on RAG answers that people graded for faithfulness.
# ../public/README.md credits the people who labelled them.
samples: ../public/mtrag/samples.csv
labels: ../public/mtrag/labels.csv
scale: 1-4
pass_at: 3
judges:
  - recorded: ../public/mtrag/verdicts.csv
