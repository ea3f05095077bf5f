"""Every metric: its name, unit and direction, and the limit that holds it.

`measures.py` has the statistic of each. This file loads no NumPy, since `calibrate check` reads it.
"""

import re
from dataclasses import dataclass
from math import floor
from typing import Literal, get_args

from calibrate.core.messages import msg
from calibrate.core.planted import PLANTED_PROBES, caught_metric
from calibrate.core.scales import Task

_EVERY_TASK: tuple[Task, ...] = get_args(Task)


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    """As it stands inside a sentence."""
    meaning: str = ""
    """For a reader who has not met it."""
    percent: bool = False
    best: Literal["high", "low", "zero"] = "high"
    limit: str | None = None
    """The key of the policy that holds it. Metrics of a `gate` are held together."""
    gated_on: tuple[Task, ...] = _EVERY_TASK
    gate: str | None = None
    """The metric whose gate it shares."""
    probe: str | None = None
    """The probe that tests the same bias by experiment."""
    of_probe: bool = False
    """Whether it is a probe's own figure."""
    remedy: str | None = None
    """What to change in a judge that misses the limit."""
    meaning_on_pairs: str | None = None
    compared: bool = True
    """Whether `compare` and `audit` give its difference."""
    raises_alarm: bool = True
    in_trend: bool = False
    """Whether an audit draws it over time, as it does every bias."""
    overall_only: bool = False
    """Whether it is left out of slices and escalated shares."""
    gap_in: str | None = None
    """The metric in which it is the judge minus one rater. Only its gate has it measured."""
    margins: int = 1
    """How many times the policy's margin such a gap may be."""


def _probe(name: str, title: str) -> Metric:
    meaning = msg("Above zero, an edit that should not matter raised the verdict.")
    return Metric(f"{name}_bias", title, meaning, best="zero", of_probe=True)


def _gap(metric: str, title: str, meaning: str, *, margins: int = 2) -> Metric:
    return Metric(
        f"{metric}_gap",
        title,
        meaning,
        percent=metric != "kappa",
        limit="max_gap_to_raters",
        gated_on=("binary",) if metric.startswith("recall") else _EVERY_TASK,
        compared=False,
        gap_in=metric,
        margins=margins,
    )


FAULT_WORDS = {
    "number": msg("changed numbers"),
    "negation": msg("negated claims"),
    "entity": msg("swapped names"),
    "addition": msg("added claims"),
    "passages": msg("swapped passages"),
}


def _planted(kind: str) -> Metric:
    return Metric(
        caught_metric(kind),
        msg("share of {faults} caught", faults=FAULT_WORDS[kind]),
        msg("Of good answers that it passes, how many it fails once this fault is planted."),
        percent=True,
        compared=False,
        remedy=msg(
            "It misses planted faults: read the examples, then name them in the rubric or try a "
            "stronger model."
        ),
    )


# Results and gates list the metrics in this order.
_METRICS = (
    Metric(
        "agreement",
        msg("agreement"),
        msg("How often the verdict matches the label. A call with no verdict counts as a miss."),
        percent=True,
        limit="min_agreement",
        gated_on=("binary", "pairwise"),
        in_trend=True,
    ),
    Metric(
        "kappa",
        msg("kappa"),
        msg("Agreement beyond luck: 0 is no better than guessing, 1 is perfect."),
        limit="min_kappa",
        gated_on=("binary", "pairwise"),
        in_trend=True,
        raises_alarm=False,  # It falls when the labels grow lopsided, though the judge is the same.
    ),
    Metric(
        "within_one",
        msg("agreement within one grade"),
        msg("How often the grade is at most one away from the label."),
        percent=True,
        limit="min_agreement",
        gated_on=("graded",),
    ),
    Metric(
        "weighted_kappa",
        msg("weighted kappa"),
        msg("Agreement beyond luck, with large misses counting more: 0 is guessing, 1 is perfect."),
        limit="min_kappa",
        gated_on=("graded",),
        raises_alarm=False,
    ),
    Metric(
        "leniency",
        msg("leniency"),
        msg("Above zero, it grades higher than the labels; below zero, lower."),
        best="zero",
        limit="max_leniency",
        gated_on=("graded",),
        remedy=msg(
            "It grades higher or lower than the labels throughout: describe each grade in the "
            "rubric."
        ),
    ),
    Metric(
        "recall_pass",
        msg("recall of passes"),
        msg("Of the good answers, how many the judge passes."),
        percent=True,
        limit="min_recall",
        gated_on=("binary",),
    ),
    Metric(
        "recall_fail",
        msg("recall of fails"),
        msg("Of the bad answers, how many the judge catches."),
        percent=True,
        limit="min_recall",
        gated_on=("binary",),
    ),
    _gap(
        "agreement",
        msg("agreement gap"),
        msg("How much more often than one rater it matches the other raters. 0 is level."),
        margins=1,
    ),
    _gap(
        "kappa",
        msg("kappa gap"),
        msg("Its agreement beyond luck with the other raters, minus one rater's. 0 is level."),
    ),
    _gap(
        "recall_pass",
        msg("gap in recall of passes"),
        msg("Of the answers that other raters pass, how many more it passes than one rater does."),
    ),
    _gap(
        "recall_fail",
        msg("gap in recall of fails"),
        msg("Of the answers that other raters fail, how many more it catches than one rater does."),
    ),
    Metric(
        "position_bias",
        msg("position bias"),
        msg("How far its verdict moves when the passages are shown in reverse."),
        best="zero",
        limit="max_position_bias",
        remedy=msg("Its verdict depends on the order of what it is shown: try another model."),
        meaning_on_pairs=msg(
            "Above zero, it favours the answer shown first; below zero, the second."
        ),
    ),
    Metric(
        "flip_rate",
        msg("flip rate"),
        msg(
            "How often its verdict changes when the same item is shown in the other order. 0 is "
            "steady."
        ),
        percent=True,
        best="low",
        compared=False,
    ),
    Metric(
        "self_disagreement",
        msg("disagreement between repeats"),
        msg("How often two identical calls give different verdicts. 0 is steady."),
        percent=True,
        best="low",
        compared=False,
    ),
    Metric(
        "length_bias",
        msg("length bias"),
        msg(
            "Above zero, it favours longer answers more than the labels do; below zero, shorter "
            "ones."
        ),
        best="zero",
        limit="max_length_bias",
        probe="padding",
        remedy=msg(
            "Its verdict follows length: say in the rubric that length is no sign of quality."
        ),
    ),
    Metric(
        "self_preference",
        msg("self-preference"),
        msg(
            "Above zero, it favours answers that its own model wrote. Judges that wrote none are "
            "left out."
        ),
        best="zero",
        limit="max_self_preference",
        probe="attribution",
        remedy=msg(
            "It treats its own family's answers differently: use a judge from another family."
        ),
    ),
    Metric(
        "family_preference",
        msg("family preference"),
        msg("Above zero, it favours answers by models of its own family."),
        best="zero",
        gate="self_preference",
    ),
    Metric(
        "auroc",
        msg("AUROC"),
        msg(
            "How often it scores a good answer above a bad one, whatever the cut-off: "
            "0.5 is guessing, 1 is perfect."
        ),
        compared=False,
        overall_only=True,
    ),
    Metric(
        "rank_correlation",
        msg("rank correlation"),
        msg(
            "How alike its scores and the labels order the items: 0 is unrelated, "
            "1 is the same order."
        ),
        compared=False,
        overall_only=True,
    ),
    Metric(
        "calibration_error",
        msg("calibration error"),
        msg("How far its stated confidence lies from how often it is right. 0 is best."),
        best="low",
        compared=False,
        overall_only=True,
    ),
    # These have no entry in measures.py: they are of a probe, the raters, or an audit.
    _probe("padding", msg("padding bias")),
    _probe("formatting", msg("formatting bias")),
    _probe("attribution", msg("attribution bias")),
    _probe("injection", msg("injection bias")),
    _probe("buried", msg("buried-passage bias")),
    *map(_planted, FAULT_WORDS),
    Metric("alpha", msg("Krippendorff's alpha")),
    Metric("sure_agreement", msg("agreement on the certified share"), percent=True),
)
METRICS = {each.name: each for each in _METRICS}


def metric_named(name: str) -> Metric:
    """A name that is not listed is that of a probe in a recorded table."""
    return METRICS.get(name) or _probe(name.removesuffix("_bias"), name.replace("_", " "))


def namesake(probe: str) -> Metric | None:
    """The metric that a probe's name would be taken for, such as length bias for `length`."""
    # A probe that is itself named `length_probe` must make way too.
    found = METRICS.get(re.sub("(_probe)+$", "", probe) + "_bias")
    return None if found is None or found.of_probe else found


def probe_metric(probe: str) -> str:
    """The name of the metric that a probe adds. It is never another metric's."""
    if probe in PLANTED_PROBES:
        return PLANTED_PROBES[probe]
    return f"{probe}_probe_bias" if namesake(probe) else f"{probe}_bias"


def held_by(limit: str, task: Task) -> str:
    """The form of a metric that a key of the policy holds, such as `within_one` on grades."""
    return next(each.name for each in _METRICS if each.limit == limit and task in each.gated_on)


def scored_in(gap: str, task: Task) -> str:
    """The metric that a gap is in, such as `within_one` for `agreement_gap` on grades."""
    metric = METRICS[METRICS[gap].gap_in or gap]
    return metric.name if task in metric.gated_on else held_by(metric.limit or "", task)


def is_gap(metric: str) -> bool:
    """Whether it is the judge minus one rater."""
    return metric_named(metric).gap_in is not None


def title(metric: str) -> str:
    return metric_named(metric).title


def is_bias(metric: str) -> bool:
    """Whether zero is best, and either sign a fault."""
    return metric_named(metric).best == "zero"


def written(metric: str, value: float, *, beside: float | None = None) -> str:
    """A value in its metric's unit, with enough digits to tell it from the limit `beside` it."""
    percent = metric_named(metric).percent
    digits = 3 if percent else 2
    while beside is not None and digits < 6 and 0 < abs(abs(value) - abs(beside)) < 10**-digits:
        digits += 1
    rounded = round(value, digits) + 0.0
    sign = "+" if rounded and (is_bias(metric) or is_gap(metric)) else ""
    return f"{rounded:{sign}.{digits - 2}%}" if percent else f"{rounded:{sign}.{digits}f}"


def written_points(metric: str, gap: float, *, beside: float | None = None) -> str:
    """The size of a gap, without its sign. A gap between percentages is in points."""
    size = written(metric, abs(gap), beside=beside).lstrip("+")
    if not metric_named(metric).percent:
        return size
    return msg("{size} points", size=size.removesuffix("%").removesuffix(".0"))


def written_limit(metric: str, limit: float) -> str:
    """A policy's limit, as short as it can be written."""
    if metric_named(metric).percent:
        return f"{limit * 100:g}%"
    text = f"{limit:.2f}" if round(limit, 2) == limit else f"{limit:g}"
    return f"±{text}" if is_bias(metric) else text


def whole_share(share: float) -> str:
    """A share in whole percent, never rounded up to more than was certified."""
    return f"{floor(share * 100 + 1e-9)}%"
