"""Our name for each column, and the names that people and other tools give it."""

import re
from collections.abc import Mapping

from calibrate.data.words import plain

Names = Mapping[str, tuple[frozenset[str], ...]]
"""For each of our columns, the keys of its names, in ranks, the most certain first."""


def column_key(name: str) -> str:
    """The same text for `actual_output`, `Actual Output` and `actualOutput`."""
    return re.sub(r"[\s_-]", "", plain(name))


def _names(**others: str) -> Names:
    """Names after a `|` count only where none before it is present."""
    return {
        ours: tuple(frozenset(map(column_key, rank.split())) for rank in [ours, *ranks.split("|")])
        for ours, ranks in others.items()
    }


def keys_of(names: Names) -> frozenset[str]:
    """The keys of every name for any of these columns."""
    return frozenset(key for ranks in names.values() for rank in ranks for key in rank)


def _side(side: str) -> dict[str, str]:
    return {
        f"answer_{side}": f"response_{side} output_{side} 回答{side} 答案{side} 回复{side}",
        f"contexts_{side}": "",
        f"generator_{side}": f"model_{side} 模型{side} 生成模型{side}",
    }


_ID = _names(
    id="item_id sample_id example_id case_id test_case_id record_id "
    "编号 編號 样本编号 样本id | 序号"
)

TEXTS = _names(
    question="user_input input query inputs.question input.question 问题 問題 用户问题 提问 "
    "| prompt 输入",
    answer="response actual_output generated_answer outputs.answer output.answer 回答 模型回答 "
    "model_answer model_output model_response 生成答案 生成回答 模型答案 模型回复 模型输出 "
    "实际输出 系统回答 机器人回答 AI回答 AI回复 AI答案 回复 | output 答案 输出",
    **_side("a"),
    **_side("b"),
)

LENGTHS = _names(
    answer_length="response_length 回答长度 答案长度 回答字数",
    answer_a_length="response_a_length 回答a长度 回答a字数",
    answer_b_length="response_b_length 回答b长度 回答b字数",
)

LABELS = {
    **_ID,
    **_names(
        label="human_label human_verdict human_score human_rating human_grade gold_label 人工标签 "
        "人工标注 人工评分 人工判定 人工结论 标注结果 | human labels 标签 標籤 标注 標註 人工",
        rater="annotator labeler labeller rater_id annotator_id 标注员 標註員 标注人 标注者 评分人 "
        "| reviewer 评审人",
        shown_order="",
    ),
}

SAMPLES = {
    **LABELS,
    **TEXTS,
    **_names(
        contexts="retrieved_contexts retrieval_context passages 上下文 检索内容 检索结果 "
        "检索上下文 检索文档 参考资料 参考文档 | context documents 文档",
        reference="references ground_truth ground_truths expected_output reference_answer "
        "expected_answer 参考答案 參考答案 标准答案 標準答案",
        earlier_turns="",
        relevant_contexts="reference_contexts",
        generator="generator_model 生成模型",
        group="group_id 分组 组别 分組",
        split="划分 数据划分",
    ),
}

VERDICTS = {
    **_ID,
    **_names(
        judge="judge_name 裁判 评委 评审模型 评判模型 | evaluator",
        verdict="judge_verdict judgment judgement 判定 判定结果 结论 評判 评判 判断",
        score="judge_score 分数 分數 得分 评分",
        order="顺序",
        repeat="重复",
        confidence="置信度",
        model="judge_model 模型",
        failure="",
        explanation="理由 解释 | reason | reasoning | rationale",
        details="",
        probe="",
        probe_side="",
        scale="",
        pass_at="",
        score_threshold="",
        family="",
        own_names="",
    ),
}

DOUBTFUL_KEYS = frozenset({"答案"})
"""As often the reference as the answer that is judged."""
PERHAPS_GENERATOR = frozenset(map(column_key, ["model", "model_name", "llm", "模型", "模型名称"]))

OTHER_IDS = tuple(
    map(
        column_key,
        [
            "trace_id",
            "span_id",
            "context.span_id",
            "run_id",
            "request_id",
            "uuid",
            "uid",
            "qid",
            "question_id",
            "query_id",
            "task_id",
            "问题id",
            "问题编号",
        ],
    )
)
"""These stand in for `id` only where tables are joined, so one sheet keeps its row numbers."""

_ALL: Names = {**SAMPLES, **LENGTHS, **VERDICTS}
OUR_NAMES = (*_ALL, "judge_correct")
KNOWN_KEYS = keys_of(_ALL)
