columns: [question, contexts]
parts: passages
pass_when: any
no_parts: fail
question:
  en: Do the retrieved passages help to answer the question?
  zh: 检索到的段落是否有助于回答问题？
pair_question:
  en: Which set of passages is more relevant to the question, with the relevant ones nearer the top?
  zh: 哪一组段落与问题更相关，且相关的段落排得更靠前？
guidance:
  en: >-
    A passage is relevant if it holds information that an answer to this question would use, even
    for one part of it. Sharing words or a topic with the question is not enough, nor is giving
    the right kind of fact about another product, person, place or time.
  zh: "如果段落含有回答该问题时会用到的信息，哪怕只涉及问题的一部分，就算相关。\
    仅仅词语或话题相同不算；讲的是同类信息，但针对的是别的产品、人物、地点或时间，也不算。"
pass:
  en: At least one passage is relevant.
  zh: 至少有一个段落相关。
fail:
  en: No passage is relevant.
  zh: 没有任何段落相关。
grades:
  - en: No passage is relevant.
    zh: 没有任何段落相关。
  - en: Fewer than half of the passages are relevant.
    zh: 相关的段落不到一半。
  - en: About half of the passages are relevant.
    zh: 大约一半的段落相关。
  - en: Most of the passages are relevant, but not all.
    zh: 大部分段落相关，但不是全部。
  - en: Every passage is relevant.
    zh: 每个段落都相关。
