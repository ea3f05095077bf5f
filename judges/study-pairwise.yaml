# yaml-language-server: $schema=study.schema.json
# Which of two answers is better? Each pair is shown in both orders, and the samples name their
# generators, so position, length and self-preference bias are all measured.
samples: ../human_labels/starter-pairwise/samples.jsonl # model-written and model-labelled
labels: ../human_labels/starter-pairwise/labels.csv
judges:
  - name: gpt
    model: openai/gpt-6-luna
    rubric: pairwise
    probes: [padding, attribution]
  - name: longer
    model: builtin/longer
