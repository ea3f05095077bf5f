columns: [contexts, reference]
optional_columns: [question]
parts: reference_claims
no_parts: pass
question:
  en: Do the retrieved passages hold everything that the reference answer claims?
  zh: 检索到的段落是否包含了参考答案中的全部陈述？
pair_question:
  en: Which set of passages holds more of what the reference answer claims?
  zh: 哪一组段落包含了参考答案中更多的陈述？
guidance:
  en: >-
    It is the retrieval that is judged: could the reference have been written from these passages
    alone? A claim is supported if a passage states it or it follows directly from the passages.
    Do not fill gaps from what you know. Unneeded passages do no harm.
  zh: "评判的对象是检索结果：仅凭这些段落能否写出参考答案？段落中写明的，或可由段落直接推出的陈述，\
    才算有依据。不要用你自己的知识填补空缺。多余的段落不扣分。"
pass:
  en: Every claim of a reference is in the passages, or the reference makes no claim.
  zh: 某个参考答案的每条陈述都能在段落中找到，或参考答案中没有陈述。
fail:
  en: At least one claim of the reference is not in the passages.
  zh: 参考答案中至少有一条陈述在段落中找不到。
grades:
  - en: None of the reference's claims is in the passages.
    zh: 参考答案的陈述一条也找不到。
  - en: Fewer than half of them are in the passages.
    zh: 能找到的陈述不到一半。
  - en: About half of them are in the passages.
    zh: 大约一半的陈述能找到。
  - en: Most of them are in the passages, but not all.
    zh: 大部分陈述能找到，但不是全部。
  - en: All of them are in the passages, or there is none.
    zh: 全部陈述都能找到，或没有陈述。
