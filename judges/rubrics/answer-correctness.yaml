columns: [question, reference, answer]
question:
  en: Does the answer agree with a reference answer?
  zh: 回答是否与参考答案一致？
pair_question:
  en: Which answer agrees better with a reference answer?
  zh: 哪个回答与参考答案更一致？
guidance:
  en: >-
    Take the references as true, even against what you know. Where there are several, each is
    acceptable, and agreeing with any one is enough. Compare meaning, not wording: another unit,
    spelling or language is fine. Further detail does no harm unless it conflicts with the
    reference. An answer that offers conflicting options without choosing is not correct.
  zh: "以参考答案为准，即使它与你的知识不符。有多个参考答案时，每个都可接受，与任意一个一致即可。\
    比较的是含义而不是措辞：单位、写法或语言不同没有关系。额外的细节只要不与参考答案冲突就无妨。\
    罗列几个互相冲突的说法而不作选择，不算正确。"
pass:
  en: The answer gives the substance of a reference and says nothing against it.
  zh: 回答给出了某个参考答案的实质内容，且没有与之冲突之处。
fail:
  en: The answer misses the substance of every reference, or conflicts with them.
  zh: 回答没有给出任何参考答案的实质内容，或与之冲突。
grades:
  - en: It is wrong, or gives no answer.
    zh: 完全错误，或没有作答。
  - en: Its main point is wrong, though some detail is right.
    zh: 主要结论错误，只有个别细节正确。
  - en: It is partly right, with an important error or gap.
    zh: 部分正确，但有重要的错误或缺漏。
  - en: Its main point is right, with a minor error or gap.
    zh: 主要结论正确，只有次要的错误或缺漏。
  - en: It agrees fully with a reference.
    zh: 与某个参考答案完全一致。
