columns: [contexts, answer]
optional_columns: [question]
parts: claims
no_parts: pass
question:
  en: Taken one by one, are the answer's claims supported by the passages?
  zh: 逐条来看，回答中的陈述是否都有段落作为依据？
pair_question:
  en: In which answer is the larger share of the claims supported by the passages?
  zh: 哪个回答中有段落依据的陈述占比更高？
guidance:
  en: >-
    Use the passages alone, not what you know. A claim is one fact that can be checked by itself.
    It is supported if a passage states it or it follows directly from the passages, as a
    paraphrase or simple arithmetic does. Check numbers, names, dates, conditions and negations
    with care. A claim that is true but absent from the passages is not supported.
  zh: "只依据段落判断，不要使用你自己的知识。一条陈述是一个可以单独核对的事实。\
    段落中写明的，或可由段落直接推出的（如改写、简单计算），才算有依据。\
    请仔细核对数字、名称、日期、条件和否定词。即使陈述属实，只要段落中没有，也不算有依据。"
pass:
  en: Every claim is supported, or the answer makes no claim.
  zh: 每条陈述都有依据，或回答中没有陈述。
fail:
  en: At least one claim is contradicted by the passages or absent from them.
  zh: 至少有一条陈述与段落矛盾，或在段落中找不到依据。
grades:
  - en: None of the claims is supported.
    zh: 没有一条陈述有依据。
  - en: Fewer than half of the claims are supported.
    zh: 有依据的陈述不到一半。
  - en: About half of the claims are supported.
    zh: 大约一半的陈述有依据。
  - en: Most of the claims are supported, but not all.
    zh: 大部分陈述有依据，但不是全部。
  - en: Every claim is supported, or there is none.
    zh: 每条陈述都有依据，或没有陈述。
