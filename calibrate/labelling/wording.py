"""What raters read around the rubric, in each language.

These stay out of the catalogues, where a translator could reword them: they are part of a Label
Studio project's stamp and tasks, and a sheet's headings and labels are read back by these words.
"""

from calibrate.rubrics.rubric_file import Language

WORDING: dict[Language, dict[str, str]] = {
    "en": {
        "earlier_turns": "Earlier in the conversation",
        "question": "Question",
        "contexts": "Passages",
        "reference": "Reference",
        "answer": "Answer",
        "nothing": "(none)",
        "continued": "{heading}, part {number}",
        "pass": "pass",
        "fail": "fail",
        "tie": "tie",
        "meaning": "{label}: {meaning}",
        "label": "label",
        "comment": "comment",
        "comment_hint": "Comment (optional)",
        "rater": "rater",
        "id": "id",
        "labels_sheet": "labels",
        "guide_sheet": "read first",
        "skip": "skip",
        "how_in_queue": "On the next sheet, choose one label in the first cell of every row. "
        "Choose skip only if you cannot judge: it counts against the judge. A comment is optional. "
        "Work alone, and leave the id column as it is.",
        "how": "On the next sheet, choose one label in the first cell of each row. Leave it blank "
        "if you cannot judge. A comment is optional. Work alone, and leave the id column as it is.",
    },
    "zh": {
        "earlier_turns": "此前的对话",
        "question": "问题",
        "contexts": "段落",
        "reference": "参考答案",
        "answer": "回答",
        "nothing": "（无）",
        "continued": "{heading}（第 {number} 部分）",
        "pass": "通过",
        "fail": "不通过",
        "tie": "平局",
        "meaning": "{label}：{meaning}",
        "label": "人工标注",
        "comment": "备注",
        "comment_hint": "备注（选填）",
        "rater": "标注员",
        "id": "编号",
        "labels_sheet": "标注",
        "guide_sheet": "请先阅读",
        "skip": "跳过",
        "how_in_queue": "请在下一个工作表中，为每一行在第一格里选择一个标注，不要留空。"
        "实在无法判断时才选“跳过”，它会按对评判器最不利的情况计。“备注”可以不填。"
        "请独立完成，不要改动“编号”一列。",
        "how": "请在下一个工作表中，为每一行在第一格里选择一个标注。无法判断的请留空。"
        "“备注”可以不填。"
        "请独立完成，不要改动“编号”一列。",
    },
}
