# An NLI model on this machine, for English. It needs the extra `local`, and downloads 380 MB.
model: hf/MoritzLaurer/deberta-v3-base-zeroshot-v2.0
rubric: faithfulness
# `weakest` suits short answers, and `with_overlap` long ones. With a list of them,
# `calibrate run STUDY --split dev` tries each and gives its best `score_threshold`.
aggregation: weakest
