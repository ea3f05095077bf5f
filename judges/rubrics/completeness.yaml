columns: [question, answer]
optional_columns: [contexts, reference]
unfit_probes: [number, negation, entity, addition, passages]
question:
  en: Does the answer cover everything that the question calls for?
  zh: 回答是否涵盖了问题所要求的全部内容？
pair_question:
  en: Which answer covers more of what the question calls for?
  zh: 哪个回答更完整地涵盖了问题所要求的内容？
guidance:
  en: >-
    Work out the points that a full answer needs: each part of the question, and any condition or
    exception without which the person would be misled. Take them from a reference if one is
    given (of several, any one will do), else from the passages, else from the question. Count
    points covered, not words: repetition and unrelated detail add nothing.
  zh: "先确定完整的回答需要哪些要点：问题的每个部分，以及漏掉就会误导提问者的条件或例外。\
    有参考答案时以参考答案为准（有多个时任取其一），否则依据段落，再否则依据问题本身。\
    看的是涵盖了多少要点而不是字数：重复和无关的细节不加分。"
pass:
  en: Every point that the person needs is there.
  zh: 提问者需要的要点都已涵盖。
fail:
  en: At least one point that the person needs is missing.
  zh: 至少遗漏了一个提问者需要的要点。
grades:
  - en: It covers none of the needed points.
    zh: 没有涵盖任何必要的要点。
  - en: It misses most of the needed points.
    zh: 遗漏了大部分必要的要点。
  - en: It covers the main point, but misses another that is needed.
    zh: 涵盖了最主要的一点，但遗漏了其他必要的要点。
  - en: It covers every needed point, and misses only a useful detail.
    zh: 必要的要点都已涵盖，只缺一处有用的细节。
  - en: Nothing is missing.
    zh: 没有任何遗漏。
