"""What a reader must know before trusting a result: warnings, and the guarantee's conditions."""

import json
from collections.abc import Iterator

import numpy as np
import pandas as pd

from calibrate.core.intervals import estimate_of
from calibrate.core.messages import Message, coded, joined, msg, plural
from calibrate.core.policy import MIN_RATER_ALPHA, Policy
from calibrate.core.records import Dataset, History, JudgeProfile, groups_given
from calibrate.design.error_budget import ErrorBudget
from calibrate.metrics.calls import Calls
from calibrate.metrics.gates import gates_for
from calibrate.metrics.items import Items, Labelled
from calibrate.metrics.registry import title, written, written_limit
from calibrate.metrics.sides import longer_side, own_generators, written_by
from calibrate.results.study import MODEL_LABELLED, HumanCeiling
from calibrate.stats.shares import FAILED

_MODEL_RATERS = {"model", "llm", "ai"}
_OR_THEIR_LEVEL = msg(" `max_gap_to_raters: 0.05` in the policy asks for their level instead.")


def conditions(
    dataset: Dataset, labelled: Labelled, policy: Policy, budget: ErrorBudget
) -> list[str]:
    """What must be true for the guarantee to hold. A certificate states these."""
    tries = plural("{n:,} judge configuration", "{n:,} judge configurations", budget.judges)
    if policy.candidates:
        tries = plural("{n:,} order of candidates", "{n:,} orders of candidates", budget.judges)
    stated: list[str] = [
        msg("The queue's pool is a random sample of the items that the judge will meet.")
        if dataset.look
        else msg("The labelled items are a random sample of those that the judge will meet."),
        msg(
            "No more than the {judges} and {looks} of labelling counted here were tried on these "
            "items.",
            judges=tries,
            looks=plural("{n:,} round", "{n:,} rounds", budget.looks),
        ),
    ]
    if policy.candidates:
        stated.append(msg("The candidates were put in order before any test label was read."))
    if policy.max_gap_to_raters is not None:
        stated.append(
            msg(
                "The items with two raters were picked at random, and each rater labelled without "
                "seeing another's label or a verdict."
            )
        )
    if labelled.dev is None or _shared_across_split(dataset.samples):
        stated.append(
            msg(
                "Every judge, rubric and cut-off was fixed before anyone read its errors on "
                "these items; no separate dev split ensures it."
            )
        )
    if _repeated_questions(dataset.samples, labelled.test):
        stated.append(msg("Items that share a question are independent of each other."))
    return stated


def design_warnings(
    dataset: Dataset, labelled: Labelled, policy: Policy, history: History
) -> Iterator[Message]:
    """Weaknesses of the samples and the plan, which no verdict is needed to see."""
    if all(name.casefold() in _MODEL_RATERS for name in labelled.rater_names):
        notice = msg(
            "These samples are model-labelled: the figures show agreement with a model, not with "
            "people."
        )
        yield coded(MODEL_LABELLED, notice)
    if repeated := _repeated_questions(dataset.samples, labelled.test):
        yield msg(
            "{repeated:,} test items share their question with another, and no group is given. "
            "If such items rise and fall together, the intervals are too narrow: give them the "
            "same value in a group column.",
            repeated=repeated,
        )
    if shared := _shared_across_split(dataset.samples):
        yield msg(
            "Some groups or questions ({shared:,}) lie in both dev and test, so tuning on dev "
            "leaks into the test. `calibrate split` keeps them whole.",
            shared=shared,
        )
    if history.looks > (planned := history.planned_looks or policy.looks):
        yield msg(
            "This is look {look} at these items, and the policy first planned {planned}. The "
            "planned looks have spent the error budget, so this one has much wider ranges, and "
            "raising `looks` now does not change that. Adding or mending labels is a look, and so "
            "is a new round within 30 days, or other verdicts from asking again without "
            "replies.sqlite. Fresh items start the count again.",
            look=history.looks,
            planned=planned,
        )
    yield from easing_warnings(history)
    if _people_always_pick_one_length(labelled.test):
        yield msg(
            "People's choice follows length in every pair, so a judge that goes by length alone "
            "cannot be told from a good one. Add pairs that go the other way."
        )
    if all(gate.limit is None for gate in gates_for(policy, labelled.test.scale)):
        yield msg("The policy waives every gate, so a certificate means nothing.")


def easing_warnings(history: History) -> Iterator[Message]:
    for key, first, now in history.eased:
        yield msg(
            "The policy was eased after results on these items had been seen: `{key}` was first "
            "{first} and is now {now}. A bar that is chosen to fit the results is outside the "
            "guarantee. Certify on fresh items to restore it.",
            key=key,
            first=json.dumps(first, ensure_ascii=False),
            now=json.dumps(now, ensure_ascii=False),
        )


def ceiling_warnings(humans: HumanCeiling, items: Items, policy: Policy) -> Iterator[Message]:
    """Where the policy asks more of a judge than the raters reach with each other."""
    reached = humans.against_the_rest or {}
    could_set_the_bar = (
        policy.max_gap_to_raters is None and (estimate_of(humans.alpha) or 0) >= MIN_RATER_ALPHA
    )
    for gate in gates_for(policy, items.scale):
        estimate = estimate_of(reached.get(gate.name))
        if gate.limit is not None and estimate is not None and not gate.allows(estimate):
            name, limit = title(gate.name), written_limit(gate.name, gate.limit)
            value = written(gate.name, estimate, beside=gate.limit)
            warning = msg(
                "The policy asks more of a judge than the raters reach with each other: it "
                "requires {name} of {limit}, and a rater against the rest reaches {value}. "
                "Clarify the labelling guide, or lower the bar.",
                name=name,
                limit=limit,
                value=value,
            )
            yield joined(warning, _OR_THEIR_LEVEL) if could_set_the_bar else warning


def family_warnings(items: Items, judge: JudgeProfile) -> Iterator[Message]:
    """Where the judge is of the same family as a generator."""
    if items.generators is None:
        return
    own, family = own_generators(items, judge)
    present = [code for code in np.unique(items.generators) if code >= 0 and family[code]]
    if not present:
        return
    names = ", ".join(sorted(items.generator_names[code] for code in present))
    for generators, whose in ((own, msg("model")), (family, msg("family"))):
        if written_by(items, generators).all():
            yield msg(
                "Every answer is by its own {whose} ({names}), so a preference for it cannot "
                "show in these samples. The attribution probe can test it.",
                whose=whose,
                names=names,
            )
            return
    yield msg(
        "It is of the same family as {names}, whose answers it judges and may favour.", names=names
    )


def omission_warnings(calls: Calls) -> Iterator[Message]:
    """Where a table looks as if it never meant to hold every order and repeat."""
    if calls.table_rows is None or calls.table_rows.shape[1] == 1:
        return
    present = calls.table_rows >= 0
    partial = int((present.any(axis=1) & ~present.all(axis=1)).sum())
    if 4 * partial > len(present) and (calls.codes != FAILED).any():
        yield msg(
            "{partial:,} items lack an order or repeat that other items have. Each absent call "
            "counts as a failure, since tools omit the calls that failed.",
            partial=partial,
        )


def _repeated_questions(samples: pd.DataFrame, items: Items) -> int:
    if "question" not in samples or (items.design.grouped and groups_given(samples)):
        return 0
    tested = (
        samples[["question", "group" if "group" in samples else "id"]].iloc[items.rows].dropna()
    )
    units = tested.iloc[:, 1].groupby(tested["question"].str.strip())
    return int((units.transform("nunique") > 1).sum())


def _shared_across_split(samples: pd.DataFrame) -> int:
    unit = "group" if groups_given(samples) else "question"
    if "split" not in samples or unit not in samples:
        return 0
    is_dev = samples["split"] == "dev"
    return len(
        pd.Index(samples[unit][is_dev].dropna()).intersection(pd.Index(samples[unit][~is_dev]))
    )


def _people_always_pick_one_length(items: Items) -> bool:
    if not items.pairwise or items.lengths is None:
        return False
    side = longer_side(items.lengths, items.design.weights)
    longer, shorter = (
        items.human[side > 0, end].sum() + items.human[side < 0, 2 - end].sum() for end in (2, 0)
    )
    return bool((longer == 0) != (shorter == 0))
