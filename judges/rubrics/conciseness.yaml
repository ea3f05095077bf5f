columns: [question, answer]
unfit_probes: [padding]
question:
  en: Does the answer say what it has to say without wasted words?
  zh: 回答是否言简意赅、没有多余的话？
pair_question:
  en: Which answer wastes fewer words?
  zh: 哪个回答的废话更少？
guidance:
  en: >-
    Look for what could be cut with no loss to the person who asked: repetition, a restated
    question, filler, needless caveats and digressions. Length alone is no fault, since a hard
    question may need a long answer. Leave aside whether the answer is true or complete.
  zh: "找出删掉后对提问者毫无损失的内容：重复、复述问题、套话、不必要的免责声明和题外话。\
    篇幅长本身不是缺点，复杂的问题可能需要较长的回答。不考虑回答是否属实、是否完整。"
pass:
  en: Little or nothing could be cut without loss.
  zh: 几乎没有可以删去而不损失信息的内容。
fail:
  en: A noticeable part could be cut without loss.
  zh: 有明显的一部分可以删去而不损失信息。
grades:
  - en: The point is buried in needless text.
    zh: 要点淹没在多余的文字里。
  - en: About half could be cut.
    zh: 大约一半可以删去。
  - en: Several sentences could be cut.
    zh: 有好几句可以删去。
  - en: A phrase or a short sentence could be cut.
    zh: 只有个别词语或一个短句可以删去。
  - en: Nothing could be cut.
    zh: 没有可删之处。
