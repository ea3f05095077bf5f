columns: [contexts, answer]
optional_columns: [question]
parts: citations
no_parts: fail
unfit_probes: [number, negation, entity, addition, passages]
question:
  en: Does each passage that the answer cites support the sentence that cites it?
  zh: 回答所引用的每个段落，是否都支持引用它的那句话？
pair_question:
  en: In which answer do the cited passages better support the sentences that cite them?
  zh: 哪个回答所引用的段落更能支持引用它们的句子？
guidance:
  en: >-
    A mark such as [2] cites the passage with that number. Read each sentence against the passage
    that it cites, and no other: a true sentence with the wrong citation is not supported. Where a
    sentence cites several passages, each must support a part of it, and together the whole. A
    passage that does not exist supports nothing.
  zh: "[2] 这样的标记表示引用该编号的段落。每句话只对照它所引用的段落：句子属实但引错了段落，也算没有依据。\
    一句话引用多个段落时，每个段落都要支持其中一部分，合起来要支持整句。不存在的段落不能支持任何内容。"
pass:
  en: The answer has citations, and each supports its sentence.
  zh: 回答带有引用，且每处引用都支持它所在的句子。
fail:
  en: At least one citation does not support its sentence, or nothing is cited.
  zh: 至少有一处引用不支持它所在的句子，或完全没有引用。
grades:
  - en: No citation supports its sentence, or nothing is cited.
    zh: 没有一处引用支持所在的句子，或完全没有引用。
  - en: Fewer than half of the citations support their sentences.
    zh: 能支持所在句子的引用不到一半。
  - en: About half of the citations support their sentences.
    zh: 大约一半的引用支持所在的句子。
  - en: Most of the citations support their sentences, but not all.
    zh: 大部分引用支持所在的句子，但不是全部。
  - en: Every citation supports its sentence.
    zh: 每处引用都支持所在的句子。
