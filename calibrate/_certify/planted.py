"""Each judge's planted faults: their counts, examples, and a caution where most are missed."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from calibrate.core.arrays import Floats
from calibrate.core.intervals import Interval, Measured
from calibrate.core.messages import Message, listed, msg, plural
from calibrate.core.planted import FAULT_KINDS, PLANTED, caught_metric
from calibrate.core.records import Dataset, JudgeProfile, Verdicts
from calibrate.metrics.calls import Calls
from calibrate.metrics.items import Items, Labelled
from calibrate.metrics.measures import caught_among_passes
from calibrate.metrics.registry import FAULT_WORDS
from calibrate.results.findings import Findings
from calibrate.results.judge import JudgeResult
from calibrate.results.planted import Planted, PlantedExample, PlantedKind
from calibrate.rubrics.planted.faults import PLANTED_FORMAT, Fault

_FEW = 20
_EXAMPLES = {False: 2, True: 1}
"""How many are shown of the missed, and of the caught."""
_NEEDS = {
    "number": msg("a number that its source states"),
    "negation": msg("a plain statement from its source"),
    "entity": msg("a name that its source has"),
    "addition": msg("a claim from its passages, and an unrelated answer to borrow from"),
    "passages": msg("a claim from its passages, and an unrelated answer to borrow from"),
}


def with_planted(
    result: JudgeResult,
    judge: JudgeProfile,
    calls: Calls,
    labelled: Labelled,
    data: tuple[Dataset, Verdicts],
) -> JudgeResult:
    """`calls` covers every row of the samples. A judge without planted faults is left as it is."""
    kinds = [kind for kind in FAULT_KINDS if PLANTED + kind in calls.probes]
    if not kinds or result.stopped or not labelled.test.binary:
        return result
    ids, table = data[0].samples["id"], data[1].table
    own = table[(table["judge"] == judge.name) & table["probe"].notna()]
    found: dict[str, PlantedKind] = {}
    for kind in kinds:
        caught, rows = calls.probes[PLANTED + kind], own[own["probe"] == PLANTED + kind]
        test = labelled.test
        planted = int(ids.iloc[test.rows[test.human[:, 1] > 0.5]].isin(rows["id"]).sum())
        counted = int(np.isfinite(caught_among_passes(caught[test.rows], test)).sum())
        found[kind] = PlantedKind(
            planted=planted,
            counted=counted,
            note=_note(kind, planted, counted),
            examples=_examples(rows, ids, caught, labelled.readable),
        )
    caution = _caution(found, result.metrics) if result.certified or result.unattended else None
    summary = Planted(format=PLANTED_FORMAT, kinds=found, caution=caution)
    return result.model_copy(update={"planted": summary})


def without_planted_text(findings: Findings) -> Findings:
    """The examples are the only sample text in result.json."""
    judges = {
        name: judge.model_copy(update={"planted": judge.planted.without_text()})
        if judge.planted
        else judge
        for name, judge in findings.result.judges.items()
    }
    return replace(findings, result=findings.result.model_copy(update={"judges": judges}))


def _note(kind: str, planted: int, counted: int) -> Message | None:
    if not planted:
        return msg(
            "It applies to no answer: it needs one that people passed, with {needs}.",
            needs=_NEEDS[kind],
        )
    if not counted:
        return msg("The judge passed none of these answers even undamaged.")
    if counted < _FEW:
        return plural(
            "Only {n} answer counts, too few to rely on.",
            "Only {n} answers count, too few to rely on.",
            counted,
        )
    return None


def _examples(
    rows: pd.DataFrame, ids: "pd.Series[str]", caught: Floats, items: Items
) -> list[PlantedExample]:
    shares = pd.Series(caught_among_passes(caught[items.rows], items), ids.iloc[items.rows])
    details = dict(zip(rows["id"], rows["details"], strict=True))
    examples = []
    for is_caught, count in _EXAMPLES.items():
        for item in sorted(shares.index[shares == is_caught])[:count]:
            fault = Fault.from_details(details[item]) or Fault()
            examples.append(
                PlantedExample(
                    id=item,
                    caught=is_caught,
                    was=fault.was or None,
                    now=fault.now or None,
                    passages_of=fault.passages_of,
                )
            )
    return examples


def _caution(kinds: Mapping[str, PlantedKind], metrics: Mapping[str, Measured]) -> Message | None:
    missed = [
        msg("{share:.0%} of {faults}", share=found.estimate, faults=FAULT_WORDS[kind])
        for kind in kinds
        if isinstance(found := metrics[caught_metric(kind)], Interval)
        if found.high < 0.5 or (found.estimate < 0.5 and kinds[kind].counted >= _FEW)
    ]
    if not missed:
        return None
    return msg(
        "Take care: it misses most planted faults of some kinds. It caught {missed}. Do not rely "
        "on it for such errors; `min_caught` in the policy makes them a gate.",
        missed=listed(missed),
    )
