# yaml-language-server: $schema=study.schema.json
# The study behind `make demo-local`. It needs no key: an NLI model runs on this machine.
# The starter set is model-written and model-labelled, so this shows the method and certifies
# nothing about your data.
samples: ../human_labels/starter/samples.jsonl
labels: ../human_labels/starter/labels.csv
judges:
  - nli-deberta.yaml
  - name: nli-mean # The same replies, but the sentences are averaged.
    model: hf/MoritzLaurer/deberta-v3-base-zeroshot-v2.0
    aggregation: mean
  - name: word-overlap
    model: builtin/word-overlap
  - name: longer
    model: builtin/longer
  - name: always-pass
    model: builtin/always-pass
