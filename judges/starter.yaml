# yaml-language-server: $schema=study.schema.json
# Three baselines on the starter set. It needs no key and no download, and none of them is good
# enough to certify. The starter set is model-written and model-labelled.
samples: ../human_labels/starter/samples.jsonl
labels: ../human_labels/starter/labels.csv
judges:
  - name: word-overlap
    model: builtin/word-overlap
  - name: longer
    model: builtin/longer
  - name: always-pass
    model: builtin/always-pass
