# yaml-language-server: $schema=study.schema.json
# A study to start from. Point it at your own samples and labels, and keep the judges you have
# keys for. `calibrate run judges/study.yaml --dry-run` shows the calls without making them.
samples: ../human_labels/starter/samples.jsonl # model-written and model-labelled
labels: ../human_labels/starter/labels.csv
# slices: [domain] # columns of the samples by which to give every figure too

# With thousands of unlabelled samples, `sampling` and `candidates` save many labels. The labels
# file need not exist yet: `calibrate labels next --study` hands out what to label.
# sampling: {size: 160, pool: 3000}

# To ask several questions about each sample, list them. A judge with no rubric answers them all.
# criteria:
#   faithful: {rubric: faithfulness}
#   relevant: {rubric: answer-relevance}

judges: # services/ has files for DeepSeek, Qwen, Gemini, Ollama and others
  - gpt.yaml
  - claude.yaml
  # A list of values makes a grid: this entry is two judges.
  - name: gpt-graded
    model: openai/gpt-6-luna
    scale: 1-5
    pass_at: 5
    reasoning_first: [true, false]
    # planted: [number, negation] # also measure whether it catches faults put into good answers
  # - {name: learned, trained: [gpt, claude]} # fitted on dev labels, from those judges' verdicts

policy:
  # candidates: [gpt, claude] # tested in this order; the other judges then cost no labels
  # max_gap_to_raters: 0.05 # with two raters an item: ask for their level, in place of the next two
  min_agreement: 0.90
  min_kappa: 0.60
