"""From verdicts and labels to the card, and the tables that go with it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from calibrate._estimate import queued
from calibrate._estimate.figures import Figures, Judged, Part
from calibrate._estimate.random_labels import item_count
from calibrate._scorecard.findings import gates_of, look_first, moves_of
from calibrate._scorecard.handouts import handouts_for, ids_for_study, kept_for_test
from calibrate._scorecard.judging import Judging
from calibrate._scorecard.labels import Found
from calibrate._scorecard.pairing import Pairs
from calibrate._scorecard.random_sample import by_queue, random_sample
from calibrate._scorecard.versions import Version
from calibrate.core.arrays import Flags
from calibrate.core.messages import msg
from calibrate.data.schema.judged_text import tidied
from calibrate.results.scorecard import Card, CardCriterion, CardVersion
from calibrate.stats.rates import Outcomes

_RATES = msg(
    "A corrected rate is what people would find: the judge's verdicts on all items, adjusted by "
    "its errors on a random sample that people labelled. The interval of an uncorrected rate "
    "allows for chance in the questions, and not for the judge's errors."
)


@dataclass(frozen=True)
class Plan:
    """All that is settled before a judge is asked."""

    versions: Sequence[Version]
    pairs: Pairs
    slices: Sequence[Part]
    labels: Mapping[str, Mapping[str, Found]]
    """By criterion, and then by version."""
    limits: Mapping[str, float]
    confidence: float
    allow_uncertified: bool
    folder: Path
    warnings: Sequence[str]


@dataclass
class _Notes:
    """What comes up while the versions are measured."""

    warnings: list[str] = field(default_factory=list)
    method: list[str] = field(default_factory=list)
    wanted: dict[str, list[Flags]] = field(default_factory=lambda: defaultdict(list))
    failing: dict[str, list[Flags]] = field(default_factory=lambda: defaultdict(list))


def make_card(plan: Plan, judgings: Sequence[Judging]) -> tuple[Card, dict[str, pd.DataFrame]]:
    """The card, and its tables of items to label by their file's name."""
    versions, notes = plan.versions, _Notes()
    criteria = [each.criterion for each in judgings]
    judged = {
        each.criterion.name: {v.name: _judged(plan, each, v, notes) for v in versions}
        for each in judgings
    }
    rows = Figures(plan.pairs.design(versions), plan.confidence).rows(judged, plan.slices)
    trusted = {each.name: plan.allow_uncertified or not each.objections for each in criteria}
    handouts = [
        handout
        for version in versions
        for handout in handouts_for(
            version, criteria, _to_hand_out(version, judgings, notes), plan.folder
        )
    ]
    first = plan.pairs.rows[versions[0].name] >= 0
    card = Card(
        confidence=plan.confidence,
        versions=[
            CardVersion(
                name=each.name,
                items=len(each.samples),
                paired=int((first & (plan.pairs.rows[each.name] >= 0)).sum()) if later else None,
                paired_by=plan.pairs.paired_by.get(each.name),
                look_first=(
                    look_first(each.name, rows, criteria, plan.limits)
                    if later or len(versions) == 1
                    else None
                ),
            )
            for later, each in enumerate(versions)
        ],
        criteria=[
            CardCriterion(
                name=each.criterion.name,
                judge=each.criterion.judge,
                standing=each.criterion.standing,
                objections=list(each.criterion.objections),
                usage=each.usage,
            )
            for each in judgings
        ],
        rows=rows,
        gates=list(gates_of(rows, plan.limits, trusted, plan.pairs)),
        moves=[
            moves
            for each in judgings
            for moves in moves_of(each, versions, plan.pairs, plan.labels[each.criterion.name])
        ],
        handouts=sorted((each for each, _ in handouts), key=lambda h: h.purpose != "to_label"),
        method=[*dict.fromkeys([*_method(plan), *notes.method])],
        warnings=[
            *dict.fromkeys(
                [*plan.warnings, *(w for each in judgings for w in each.warnings), *notes.warnings]
            )
        ],
    )
    return card, {handout.file: table for handout, table in handouts}


def _judged(plan: Plan, judging: Judging, version: Version, notes: _Notes) -> Judged:
    criterion, name, pairs = judging.criterion, version.name, plan.pairs
    said, found = judging.said[name], plan.labels[criterion.name][name]
    sample = random_sample(version.samples, found, said.verdict)
    queue = None if sample.counted.any() else by_queue(criterion.study, version, pairs.rows[name])

    def about(note: str) -> str:
        return msg("{version} on {name}: {note}", version=name, name=criterion.name, note=note)

    if queue:
        notes.method.append(about(queued.ASSUMPTION))
    for items, why in () if queue else sample.left_out:
        unused = msg("the labels of {items} are not used: {why}.", items=item_count(items), why=why)
        notes.warnings.append(about(unused))
    if sample.assumed.any():
        assumed = msg(
            "the labels of {items} are taken for a random sample. If they were picked, mark them "
            "dev in a 'split' column.",
            items=item_count(sample.assumed),
        )
        notes.warnings.append(about(assumed))
    if (failures := np.isnan(said.verdict)).any():
        failed = msg(
            "the judge gave no verdict on {items}. The intervals allow for that. Calls that got no "
            "reply are made again by the same command.",
            items=item_count(failures),
        )
        notes.warnings.append(about(failed))
    verdict = said.verdict
    if "answer" in criterion.shown and "answer" in version.samples:
        # An empty answer makes no false claim, so a system that crashed could score well.
        empty = (version.samples["answer"].map(tidied) == "").to_numpy(bool) & (verdict > 0.5)
        verdict = np.where(empty, np.nan, verdict)
        if empty.any():
            passed = msg(
                "the judge passed {items} with an empty answer. That counts as no verdict, and the "
                "intervals allow for it.",
                items=item_count(empty),
            )
            notes.warnings.append(about(passed))
    notes.wanted[name].append(sample.wanted & (queue is None))
    notes.failing[name].append((said.verdict < 0.5) & np.isnan(found.label))
    outcomes = Outcomes(
        pairs.placed(name, verdict),
        pairs.placed(name, np.where(sample.counted, found.label, np.nan)),
        pairs.rows[name] >= 0,
    )
    measures = {measure: pairs.placed(name, values) for measure, values in said.measures.items()}
    return Judged(outcomes, measures, queue)


def _to_hand_out(version: Version, judgings: Sequence[Judging], notes: _Notes) -> dict[str, Flags]:
    study = judgings[0].criterion.study
    ids = ids_for_study(version, study)
    joined_study = (ids != version.samples["id"]) & ids.isin(study.dataset.samples["id"])
    failing = np.any(notes.failing[version.name], axis=0) & ~joined_study.to_numpy()
    tested = failing & kept_for_test(version, [each.criterion for each in judgings])
    if tested.any() and not (study.sampling or "split" in study.dataset.samples):
        notes.warnings.append(
            msg(
                "The failing items of {version} are listed without {items} on the study's own "
                "questions. It has no split, so tuning on those would leave easy ones to test "
                "on. Divide its samples first with `calibrate split`.",
                version=version.name,
                items=item_count(tested),
            )
        )
    elif tested.any():
        notes.warnings.append(
            msg(
                "The failing items of {version} are listed without {items} on questions of the "
                "study's test split: a judge must not be tuned on those.",
                version=version.name,
                items=item_count(tested),
            )
        )
    return {"to_label": np.any(notes.wanted[version.name], axis=0), "failing": failing & ~tested}


def _method(plan: Plan) -> Iterator[str]:
    yield _RATES
    if plan.versions[1:]:
        yield msg(
            "The intervals of the differences are widened for their number: between equal "
            "versions, any at all is marked as clear at most {chance:g}% of the time. A difference "
            "is corrected only if both versions have labels.",
            chance=round(100 - plan.confidence * 100, 6),
        )
    for name, by in plan.pairs.paired_by.items():
        yield msg(
            "{version} is paired with {first} by `{column}`.",
            version=name,
            first=plan.versions[0].name,
            column=by,
        )
