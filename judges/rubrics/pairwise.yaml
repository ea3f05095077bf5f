pairs_only: true
columns: [question, answer]
optional_columns: [contexts, reference]
question:
  en: Which answer serves the person who asked better?
  zh: 哪个回答对提问者更有帮助？
guidance:
  en: >-
    First, does the answer do what was asked, and is it correct? Where passages or a reference are
    given, check it against them. Only then weigh completeness and clarity. Length, formatting and
    a confident tone earn nothing by themselves. Call a tie only when neither is better.
  zh: "首先看回答是否完成了提问的要求、内容是否正确；如果给出了段落或参考答案，请据此核对。\
    其次才看是否完整、清楚。篇幅长、排版好、语气自信本身都不加分。只有确实不分高下时才判平局。"
