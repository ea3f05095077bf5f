columns: [question, answer]
question:
  en: Does the answer address the question that was asked?
  zh: 回答是否切中了所提的问题？
pair_question:
  en: Which answer addresses the question more directly?
  zh: 哪个回答更切合所提的问题？
guidance:
  en: >-
    Work out what the person wants to know, with any limits they set, and see whether the answer
    speaks to that. Being on the same topic is not enough. An evasion or a bare refusal does not
    address the question; a needed request for clarification does. Leave aside whether the answer
    is true.
  zh: "先弄清提问者想知道什么、设了哪些限定，再看回答是否针对这一点。只是话题相同还不够。\
    回避问题或单纯拒答不算切题；确有必要的追问算切题。不考虑回答的内容是否属实。"
pass:
  en: The answer speaks directly to what was asked.
  zh: 回答直接针对所问的内容。
fail:
  en: The answer evades the question, misreads it or is mostly about something else.
  zh: 回答回避或误解了问题，或主要在谈别的事。
grades:
  - en: It has nothing to do with the question.
    zh: 与问题毫无关系。
  - en: It is on the topic, but does not answer the question.
    zh: 话题相关，但没有回答问题。
  - en: It answers a part of the question, or a similar one.
    zh: 只回答了问题的一部分，或回答了一个相近的问题。
  - en: It answers the question, with a small digression or a missed limit.
    zh: 回答了问题，但略有跑题，或忽略了某个限定。
  - en: It answers exactly what was asked.
    zh: 完全切中所问。
