"""What a reader must know before trusting a result: warnings, and the guarantee's conditions."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from calibrate.analysis.calls import Calls
from calibrate.analysis.gates import Budget, gates_for
from calibrate.analysis.items import Items, Labelled
from calibrate.analysis.measures import longer_side, own_generators
from calibrate.metric_names import title, written, written_limit
from calibrate.phrases import Phrase, counted
from calibrate.policy import Policy
from calibrate.records import Dataset, History, JudgeProfile
from calibrate.stats.shares import FAILED

_MODEL_RATERS = {"model", "llm", "ai"}
MODEL_LABELLED = Phrase(
    "These samples are model-labelled: the figures show agreement with a model, not with people.",
    "这些样本由模型标注：各项数字反映的是与模型的一致程度，而不是与人的一致程度。",
)


def conditions(dataset: Dataset, labelled: Labelled, budget: Budget) -> list[Phrase]:
    """What must be true for the guarantee to hold. A certificate states these."""
    stated = [
        Phrase(
            "The labelled items are a random sample of those that the judge will meet.",
            "已标注样本是从评判器将要处理的样本中随机抽取的。",
        ),
        Phrase(
            f"No more than the {counted(budget.judges, 'judge configuration')} and "
            f"{counted(budget.looks, 'round')} of labelling counted here were tried on these "
            "items.",
            f"在这些样本上尝试过的评判器配置不超过此处计入的 {budget.judges} 个，"
            f"标注不超过 {budget.looks} 轮。",
        ),
    ]
    if labelled.dev is None or _shared_across_split(dataset.samples):
        stated.append(
            Phrase(
                "Every judge, rubric and cut-off was fixed before anyone read its errors on these "
                "items; no separate dev split ensures it.",
                "所有评判器、评分标准和阈值都在查看它们在这些样本上的错误之前就已确定；"
                "没有独立的 dev 划分来保证这一点。",
            )
        )
    if _repeated_questions(dataset.samples, labelled.test):
        stated.append(
            Phrase(
                "Items that share a question are independent of each other.",
                "问题相同的样本彼此独立。",
            )
        )
    return stated


def design_warnings(
    dataset: Dataset, labelled: Labelled, policy: Policy, history: History
) -> Iterator[Phrase]:
    """Weaknesses of the samples and the plan, which no verdict is needed to see."""
    if all(name.casefold() in _MODEL_RATERS for name in labelled.rater_names):
        yield MODEL_LABELLED
    if repeated := _repeated_questions(dataset.samples, labelled.test):
        yield Phrase(
            f"{repeated:,} test items share their question with another, and no group is given. "
            "If such items rise and fall together, the intervals are too narrow: give them the "
            "same value in a group column.",
            f"有 {repeated:,} 条测试样本与其他样本的问题相同，但没有 group 列。若它们彼此相关，"
            "区间会过窄：请在 group 列中给它们相同的值。",
        )
    if shared := _shared_across_split(dataset.samples):
        yield Phrase(
            f"Some groups or questions ({shared:,}) lie in both dev and test, so tuning on dev "
            "leaks into the test. `calibrate split` keeps them whole.",
            f"有 {shared:,} 个分组或问题同时出现在 dev 和 test 中，在 dev 上调优会泄漏到测试集。"
            "`calibrate split` 可保持分组完整。",
        )
    if history.looks > policy.looks:
        yield Phrase(
            f"This is look {history.looks} at these items, and the policy planned {policy.looks}. "
            "The intervals were widened to match, but the earlier looks had already spent the "
            "error budget, so the guarantee no longer holds in full. Adding labels is a look, and "
            "so is a new round within 30 days. Plan them with `looks`, or certify on fresh items.",
            f"这是第 {history.looks} 次检验这些样本，而策略只计划了 {policy.looks} 次。"
            "区间已相应放宽，但之前的检验已用完错误预算，保证不再完全成立。"
            "增加标注、或 30 天内再开一轮，都算一次检验。请用 `looks` 预先计划，或改用新样本认证。",
        )
    if _people_always_pick_one_length(labelled.test):
        yield Phrase(
            "People's choice follows length in every pair, so a judge that goes by length alone "
            "cannot be told from a good one. Add pairs that go the other way.",
            "人工在每一对中的选择都与长度一致，因此无法区分只看长度的评判器和好的评判器。"
            "请补充结果相反的样本对。",
        )
    if all(gate.limit is None for gate in gates_for(policy, labelled.test.scale)):
        yield Phrase(
            "The policy waives every gate, so a certificate means nothing.",
            "策略豁免了所有门槛，认证因此没有意义。",
        )


def ceiling_warnings(humans: Mapping[str, Any], items: Items, policy: Policy) -> Iterator[Phrase]:
    """Where the policy asks more of a judge than the raters reach with each other."""
    reached = humans["against_the_rest"] or {}
    for gate in gates_for(policy, items.scale):
        estimate = reached.get(gate.name, {}).get("estimate")
        if gate.limit is not None and estimate is not None and not gate.allows(estimate):
            name, limit = title(gate.name), written_limit(gate.name, gate.limit)
            value = written(gate.name, estimate, beside=gate.limit)
            yield Phrase(
                f"The policy asks more of a judge than the raters reach with each other: it "
                f"requires {name} of {limit}, and a rater against the rest reaches {value}. "
                "Clarify the labelling guide, or lower the bar.",
                f"策略对评判器的要求高于标注员彼此之间的水平：要求{name.zh}达到 {limit}，"
                f"而单个标注员对其余标注员只有 {value}。请明确标注规范，或降低门槛。",
            )


def kinship_warnings(items: Items, judge: JudgeProfile) -> Iterator[Phrase]:
    """Where the judge is of the same family as a generator."""
    if items.generators is None:
        return
    own, kin = own_generators(items, judge)
    present = [code for code in np.unique(items.generators) if code >= 0 and kin[code]]
    if not present:
        return
    names = ", ".join(sorted(items.generator_names[code] for code in present))
    for is_own, whose, whose_zh in ((own, "model", "模型"), (kin, "family", "模型系列")):
        if np.append(is_own, False)[items.generators].all():
            yield Phrase(
                f"Every answer is by its own {whose} ({names}), so a preference for it cannot "
                "show in these samples. The attribution probe can test it.",
                f"所有回答都出自它自己的{whose_zh}（{names}），这些样本无法显示它是否偏袒自己。"
                "可用 attribution 探针检验。",
            )
            return
    yield Phrase(
        f"It is of the same family as {names}, whose answers it judges and may favour.",
        f"它与生成模型 {names} 属于同一系列，可能偏袒其回答。",
    )


def omission_warnings(calls: Calls) -> Iterator[Phrase]:
    """Where a table looks as if it never meant to hold every order and repeat."""
    if calls.table_rows is None or calls.table_rows.shape[1] == 1:
        return
    present = calls.table_rows >= 0
    partial = int((present.any(axis=1) & ~present.all(axis=1)).sum())
    if 4 * partial > len(present) and (calls.codes != FAILED).any():
        yield Phrase(
            f"{partial:,} items lack an order or repeat that other items have. Each absent call "
            "counts as a failure, since tools omit the calls that failed.",
            f"有 {partial:,} 条样本缺少其他样本具有的顺序或重复。缺少的评判均按失败计，"
            "因为有些工具会省略失败的记录。",
        )


def _repeated_questions(samples: pd.DataFrame, items: Items) -> int:
    if "question" not in samples or items.groups is not None:
        return 0
    questions = samples["question"].iloc[items.rows].dropna().str.strip()
    return int(questions.duplicated(keep=False).sum())


def _shared_across_split(samples: pd.DataFrame) -> int:
    unit = "group" if "group" in samples else "question"
    if "split" not in samples or unit not in samples:
        return 0
    is_dev = samples["split"] == "dev"
    return len(
        pd.Index(samples[unit][is_dev].dropna()).intersection(pd.Index(samples[unit][~is_dev]))
    )


def _people_always_pick_one_length(items: Items) -> bool:
    if not items.pairwise or items.lengths is None:
        return False
    side = longer_side(items.lengths)
    longer, shorter = (
        items.human[side > 0, end].sum() + items.human[side < 0, 2 - end].sum() for end in (2, 0)
    )
    return bool((longer == 0) != (shorter == 0))
