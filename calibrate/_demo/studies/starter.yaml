# Judges that need no key, asked now. The starter set is model-written and model-labelled.
samples: starter-split.jsonl
labels: ../human_labels/starter/labels.csv
judges:
  - {name: word-overlap, model: builtin/word-overlap}
  - {name: longer, model: builtin/longer}
  - {name: learned, trained: [word-overlap]}
