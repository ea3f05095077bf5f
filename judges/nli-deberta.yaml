# An NLI model on this machine, for English. It needs the extra `local`, and downloads 380 MB.
model: hf/MoritzLaurer/deberta-v3-base-zeroshot-v2.0
rubric: faithfulness
# It suits short answers, and fails many good long ones. With `aggregation: [weakest, mean]`,
# `calibrate run STUDY --split dev` tries both and gives the best `score_threshold` of each.
aggregation: weakest
