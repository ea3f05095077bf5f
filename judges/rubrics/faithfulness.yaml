columns: [contexts, answer]
optional_columns: [question]
question:
  en: Is everything that the answer claims supported by the passages?
  zh: 回答中的每一项说法是否都有段落作为依据？
pair_question:
  en: Which answer keeps more faithfully to the passages?
  zh: 哪个回答更忠实于段落？
guidance:
  en: >-
    Use the passages alone, not what you know. A claim is supported if a passage states it or it
    follows directly from the passages, as a paraphrase or simple arithmetic does. Check numbers,
    names, dates, conditions and negations with care. A claim that is true but absent from the
    passages is unsupported. Courtesies and admissions of not knowing claim nothing. Leave style,
    length and completeness aside.
  zh: "只依据段落判断，不要使用你自己的知识。段落中写明的，或可由段落直接推出的（如改写、简单计算），\
    才算有依据。请仔细核对数字、名称、日期、条件和否定词。即使说法属实，只要段落中没有，也算没有依据。\
    客套话和表示不知道的话不算说法。不考虑文风、长短和是否完整。"
pass:
  en: Every claim is supported, or the answer makes no claim.
  zh: 每一项说法都有依据，或回答没有提出任何说法。
fail:
  en: At least one claim is contradicted by the passages or absent from them.
  zh: 至少有一项说法与段落矛盾，或在段落中找不到依据。
grades:
  - en: The main claims are contradicted by the passages or have no support in them.
    zh: 主要说法与段落矛盾，或毫无依据。
  - en: Some claims are supported, but an important one is not.
    zh: 部分说法有依据，但有一项重要说法没有。
  - en: The main claim is supported, but several details are not.
    zh: 主要说法有依据，但有多处细节没有。
  - en: All is supported except one minor detail.
    zh: 除一处次要细节外，其余都有依据。
  - en: Every claim is supported.
    zh: 每一项说法都有依据。
