"""What to do next, when no judge may run."""

from collections.abc import Iterator

from calibrate.analysis.reasons import DEV_ONLY
from calibrate.metric_names import title
from calibrate.phrases import Phrase
from calibrate.report.standings import Entry, Standing

_REMEDIES = {
    "position_bias": Phrase(
        "Its verdict depends on the order of what it is shown: try another model.",
        "它的判定受展示顺序影响：请换一个模型试试。",
    ),
    "length_bias": Phrase(
        "Its verdict follows length: say in the rubric that length is no sign of quality.",
        "它的判定受回答长度影响：请在评分标准中写明长短不代表质量。",
    ),
    "self_preference": Phrase(
        "It treats its own family's answers differently: use a judge from another family.",
        "它对同系列模型的回答区别对待：请改用其他系列的模型做评判器。",
    ),
    "leniency": Phrase(
        "It grades higher or lower than the labels throughout: describe each grade in the rubric.",
        "它的打分整体偏高或偏低：请在评分标准中写明每个等级的含义。",
    ),
}
_IMPROVE = Phrase(
    "Read where it disagrees with the labels, then sharpen the rubric or try a stronger model.",
    "查看它与标注不一致的样本，然后改进评分标准，或换用更强的模型。",
)
_REVERSED = Phrase(
    "It mostly says the opposite of the labels, so one of the two may be read the wrong way round. "
    "If yes means a bad answer, say so with `--label-word yes=fail --label-word no=pass`.",
    "它的判定大多与标注相反，其中一方的含义可能读反了。若“是”表示回答有问题，"
    "请加上 `--label-word 是=fail --label-word 否=pass`。",
)
_FRESH_LABELS = Phrase(
    "Certify the changed judge on items that you have not read; `calibrate split` sets some aside.",
    "修改后的评判器要用没看过的样本来认证；`calibrate split` 可以预留这样的样本。",
)
_ESCALATE = Phrase(
    "Set `escalate: true` in the policy to see whether it may run on just the items it is sure of.",
    "在策略中设置 `escalate: true`，看它能否只在有把握的样本上无人值守运行。",
)
_TEST_SPLIT = Phrase(
    "When you have finished tuning, run again without `--split dev` to decide on the test items.",
    "调优完成后，去掉 `--split dev` 再运行一次，用测试样本做出判定。",
)
_SIGNS_OF_CONFIDENCE = ("flip_rate", "self_disagreement", "rank_correlation", "calibration_error")


def next_steps(summary: Entry, judge: Standing) -> list[Phrase]:
    """For the judge that came closest."""
    entry = judge.entry
    if DEV_ONLY in entry["reasons"]:
        return [*_repairs(judge), _TEST_SPLIT]
    steps = list(_gaps(judge))
    if more := entry["labels_needed"]:
        steps.append(
            Phrase(
                f"Label about {more:,} more items, picked at random, and test it again. Set "
                "`looks` in the policy to the number of times that you test.",
                f"再随机抽取约 {more:,} 条样本进行标注，然后重新测试；"
                "请把策略中的 `looks` 设为测试的总次数。",
            )
        )
    elif repairs := _repairs(judge):
        steps += (
            repairs if summary["dev_items"] or _REVERSED in repairs else [*repairs, _FRESH_LABELS]
        )
    elif "inconclusive" in entry["gates"].values():
        steps.append(
            Phrase(
                "It is too close to the limit for more labels to settle soon: improve the judge.",
                "它离门槛太近，增加标注也难以判定：请改进评判器。",
            )
        )
    if not judge.policy.escalate and any(name in entry["metrics"] for name in _SIGNS_OF_CONFIDENCE):
        steps.append(_ESCALATE)
    return steps or [_IMPROVE]


def _gaps(judge: Standing) -> Iterator[Phrase]:
    """What is lacking in the data, as opposed to the judge."""
    entry = judge.entry
    unmeasured = [
        title(line.metric) for line in judge.gates.values() if line.status == "unmeasured"
    ]
    if unmeasured and entry["decision"] != "rejected":
        yield Phrase(
            f"Add what is needed to measure {', '.join(unmeasured)}; the reasons say what that is.",
            f"按所列原因补齐数据，以便测量{'、'.join(name.zh for name in unmeasured)}。",
        )
    failed_calls = sum(entry["failures"].values())
    if 50 * failed_calls > entry["items"]:
        yield Phrase(
            f"Find out why {failed_calls:,} of its calls gave no verdict: each counts against it.",
            f"查明为何有 {failed_calls:,} 次评判没有给出判定：它们都按不一致计。",
        )


def _repairs(judge: Standing) -> list[Phrase]:
    """A change to the judge for each kind of gate that it misses."""
    entry = judge.entry
    kappa = entry["metrics"]["kappa"]["estimate"] or 0
    if kappa < -0.5:
        return [_REVERSED]
    missed = [
        name
        for name, line in judge.gates.items()
        if line.status == "failed"
        or (
            line.status == "inconclusive"
            and line.figure is not None
            and not line.gate.allows(line.figure["estimate"])
        )
    ]
    repairs = list(dict.fromkeys(_REMEDIES.get(name, _IMPROVE) for name in missed))
    if not repairs and entry["decision"] == "rejected":  # On a required slice alone.
        repairs = [_IMPROVE]
    cut_off = entry["suggested_cut_off"]
    if repairs and cut_off and cut_off["kappa"] > max(kappa + 0.03, 0.2):
        threshold, reached = f"{cut_off['threshold']:.3g}", f"{cut_off['kappa']:.2f}"
        repairs.append(
            Phrase(
                f"Try `score_threshold: {threshold}`, which gave a kappa of {reached} on the "
                "items it was chosen on.",
                f"试试 `score_threshold: {threshold}`：在用来选阈值的样本上，Kappa 为 {reached}。",
            )
        )
    return repairs
