"""The dev items that divide a study's judges, whose labels put the judges in order."""

from collections.abc import Sequence
from os import PathLike

from calibrate._run.run_plan import plan_asking, untrained
from calibrate.core.errors import InputError
from calibrate.core.messages import msg, plural
from calibrate.data.schema.criterion_options import picked
from calibrate.labelling.batch import Asking, Batch
from calibrate.labelling.selection import judge_disagreement
from calibrate.queues.draw import DEV_ITEMS
from calibrate.queues.pool import in_split, shuffled
from calibrate.study.every_criterion import load_studies

_ASKED_FOR_EACH = 20
"""How many dev items the judges see for each that is wanted: good judges seldom split."""


def dividing_batch(
    path: str | PathLike[str],
    only: str | Sequence[str],
    count: int | None,
    seed: int,
    asking: Asking,
) -> Batch:
    """A random few of the dev items on which judges split. The others cannot tell them apart."""
    every, count = load_studies(path), count or DEV_ITEMS
    names = picked(only, [study.criterion or "" for study in every])
    studies = [study for study in every if (study.criterion or "") in names]
    dataset = studies[0].dataset
    labelled = [item for study in studies for item in study.dataset.labels["id"]]
    dev = in_split(dataset.samples, "dev")
    unlabelled = dev[~dev.isin(labelled)].tolist()
    if not unlabelled:
        raise InputError(
            msg(
                "{path}: its samples have no unlabelled dev item. `calibrate split` sets some "
                "aside: taking the hard items out of the test items would leave easy ones to "
                "certify on.",
                path=path,
            )
        )
    asked = shuffled(unlabelled, seed)[: _ASKED_FOR_EACH * count]
    found = asking.about_each([plan_asking(untrained(study), asked) for study in studies])
    split: set[str] = set()
    for study, (verdicts, _) in zip(studies, found, strict=True):
        split.update(study.dataset.samples["id"][judge_disagreement(study.dataset, verdicts) > 0])
    dividing = [item for item in asked if item in split]
    if not dividing:
        raise InputError(
            msg(
                "{path}: the judges agree on all {count:,} dev items that they saw, so any order "
                "of candidates will do. Put the cheapest first.",
                path=path,
                count=len(asked),
            )
        )
    summary = plural(
        "Chose {count:,} of the {n:,} dev item on which the judges split. They count toward no "
        "certificate. Once they are labelled, `calibrate run --split dev` puts the judges in "
        "order.",
        "Chose {count:,} of the {n:,} dev items on which the judges split. They count toward no "
        "certificate. Once they are labelled, `calibrate run --split dev` puts the judges in "
        "order.",
        len(dividing),
        count=len(dividing[:count]),
    )
    return Batch(dataset, dividing[:count], "disagreement", summary, dataset.warnings)
