# An NLI model on this machine, for English. It needs the extra `local`, and downloads 380 MB.
model: hf/MoritzLaurer/deberta-v3-base-zeroshot-v2.0
rubric: faithfulness
# Both were chosen for long RAG answers. Choose yours with `calibrate run STUDY --split dev`:
# `aggregation: [weakest, mean]` tries both, and the result gives the best cut-off of each.
aggregation: mean
score_threshold: 0.0228
