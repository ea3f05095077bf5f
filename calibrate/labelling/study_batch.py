"""The next items to label for a study: its queue's, or the dev items that divide its judges."""

from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike

from calibrate._run.api import ask_judges
from calibrate._run.outage import Outage
from calibrate._run.run_plan import RunPlan, plan_asking, plan_pool, untrained, with_queue
from calibrate.core.errors import InputError
from calibrate.core.messages import counted
from calibrate.core.records import Dataset, Verdicts
from calibrate.labelling.selection import judge_disagreement
from calibrate.queues.draw import DEV_ITEMS
from calibrate.queues.pool import in_split, shuffled
from calibrate.runner.run_state import ProgressCallback, RunOptions
from calibrate.study.load import load_study

_ASKED_FOR_EACH = 20
"""How many dev items the judges see for each that is wanted: good judges seldom split."""


@dataclass(frozen=True)
class Batch:
    dataset: Dataset
    ids: list[str]
    mark: str
    summary: str
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Asking:
    """How the judges are asked, where a batch needs their verdicts."""

    progress: ProgressCallback | None
    notify: Callable[[str], None]

    def about(self, plan: RunPlan, round_name: str | None = None) -> tuple[Verdicts, Outage]:
        if plan.asked:
            self.notify(
                f"The judges first see {len(plan.rows):,} samples. Stored replies are reused."
            )
        return ask_judges(plan, RunOptions(round=round_name, progress=self.progress), self.notify)

    def in_full(self, plan: RunPlan, round_name: str | None) -> Verdicts:
        """A call with no reply would look like a difference, so none may be missing."""
        verdicts, outage = self.about(plan, round_name)
        if outage.errors:
            raise outage.stop()
        return verdicts


def next_batch(
    path: str | PathLike[str],
    count: int | None,
    seed: int,
    split: str | None,
    disagreements: bool,
    asking: Asking,
) -> Batch:
    if disagreements and split in (None, "dev"):
        return _dividing_batch(path, count, seed, asking)
    if disagreements or seed or split not in (None, "test"):
        raise InputError(
            "A study hands out test items by its queue, whose seed is under 'sampling', or dev "
            "items with --disagreements. Leave out --split and --seed."
        )
    return _queue_batch(path, count, asking)


def _queue_batch(path: str | PathLike[str], count: int | None, asking: Asking) -> Batch:
    """What the next look still needs. Shuffled, since the queue's order follows its strata."""
    study = load_study(path)
    if study.sampling is None:
        raise InputError(
            f"{path} has no queue. Add 'sampling: {{size: 160}}' to it, or name the samples file "
            "in place of --study to draw at random."
        )
    if study.sampling.queue is None:
        study = with_queue(study, *asking.about(plan_pool(study)))
    look = study.dataset.look
    assert look is not None
    assert study.sampling is not None
    if not look.missing:
        raise InputError(
            f"{path}: its queue is labelled to the last look. `calibrate run` decides."
        )
    ids = shuffled(look.missing[:count], look.queue.name)
    summary = (
        f"Chose {len(ids):,} of the {counted(len(look.missing), 'item')} that the decision at "
        f"{look.next_count:,} labels still needs. Commit {study.sampling.path} with the study."
    )
    if look.count:
        summary += f" They are needed only if `calibrate run` certified nothing at {look.count:,}."
    return Batch(study.dataset, ids, look.queue.name, summary, study.dataset.warnings)


def _dividing_batch(
    path: str | PathLike[str], count: int | None, seed: int, asking: Asking
) -> Batch:
    """A random few of the dev items on which judges split. The others cannot tell them apart."""
    study, count = load_study(path), count or DEV_ITEMS
    dataset = study.dataset
    dev = in_split(dataset.samples, "dev")
    unlabelled = dev[~dev.isin(dataset.labels["id"])].tolist()
    if not unlabelled:
        raise InputError(
            f"{path}: its samples have no unlabelled dev item. `calibrate split` sets some aside: "
            "taking the hard items out of the test items would leave easy ones to certify on."
        )
    asked = shuffled(unlabelled, seed)[: _ASKED_FOR_EACH * count]
    spread = judge_disagreement(dataset, asking.about(plan_asking(untrained(study), asked))[0])
    split = set(dataset.samples["id"][spread > 0])
    dividing = [item for item in asked if item in split]
    if not dividing:
        raise InputError(
            f"{path}: the judges agree on all {len(asked):,} dev items that they saw, so any "
            "order of candidates will do. Put the cheapest first."
        )
    summary = (
        f"Chose {len(dividing[:count]):,} of the {counted(len(dividing), 'dev item')} on which the "
        "judges split. They count toward no certificate. Once they are labelled, "
        "`calibrate run --split dev` puts the judges in order."
    )
    return Batch(dataset, dividing[:count], "disagreement", summary, dataset.warnings)
