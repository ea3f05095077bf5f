# An NLI model on this machine, for English. It needs the extra `local`, and downloads 738 MB.
model: hf/cross-encoder/nli-deberta-v3-base
rubric: faithfulness
