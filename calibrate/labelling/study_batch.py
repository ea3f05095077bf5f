"""The next items to label for a study: its queue's, or the dev items that divide its judges."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from os import PathLike

from calibrate._run.asking import ask_together
from calibrate._run.outage import Outage
from calibrate._run.run_plan import RunPlan, plan_asking, plan_pool, untrained
from calibrate._run.shared_queue import certified_looks, with_shared_queue
from calibrate.core.errors import InputError
from calibrate.core.label_queue import Look
from calibrate.core.messages import counted, listed, msg
from calibrate.core.records import Dataset, Verdicts
from calibrate.labelling.selection import judge_disagreement
from calibrate.queues.draw import DEV_ITEMS
from calibrate.queues.pool import in_split, shuffled
from calibrate.runner.run_state import ProgressCallback, RunOptions
from calibrate.study.every_criterion import load_studies
from calibrate.study.load import Study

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
        return self.about_each([plan], round_name)[0]

    def about_each(
        self, plans: Sequence[RunPlan], round_name: str | None = None
    ) -> list[tuple[Verdicts, Outage]]:
        if rows := max((len(plan.rows) for plan in plans if plan.asked), default=0):
            self.notify(f"The judges first see {rows:,} samples. Stored replies are reused.")
        return ask_together(
            plans, RunOptions(round=round_name, progress=self.progress), self.notify
        )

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
    studies = load_studies(path)
    if studies[0].sampling is None:
        raise InputError(
            f"{path} has no queue. Add 'sampling: {{size: 160}}' to it, or name the samples file "
            "in place of --study to draw at random."
        )
    if studies[0].sampling.queue is None:
        studies = with_shared_queue(studies, asking.about_each([*map(plan_pool, studies)]))
    if not (waiting := _waiting(studies)):
        raise InputError(
            f"{path}: its queue is labelled to the last look. `calibrate run` decides."
        )
    study, look = waiting[0]
    assert study.sampling is not None
    wanted = {item for _, each in waiting for item in each.missing}
    look = replace(look, missing=tuple(item for item in look.queue.ids if item in wanted))
    ids = shuffled(look.missing[:count], look.queue.name)
    summary = (
        f"Chose {len(ids):,} of the {counted(len(look.missing), 'item')} that the decision at "
        f"{look.next_count:,} labels still needs. Commit {study.sampling.path} with the study."
    )
    if look.count:
        summary += f" They are needed only if `calibrate run` certified nothing at {look.count:,}."
    warnings = [*dict.fromkeys(each for study, _ in waiting for each in study.dataset.warnings)]
    if len(waiting) < len(studies):
        names = listed(str(study.criterion) for study, _ in waiting)
        warnings.append(msg("These items are needed only for {names}.", names=names))
    return Batch(study.dataset, ids, look.queue.name, summary, tuple(warnings))


def _waiting(studies: Sequence[Study]) -> list[tuple[Study, Look]]:
    """The criteria that are furthest behind. A certified one does not hold the others up."""
    looks = [(each, look) for each in studies if (look := each.dataset.look) and look.missing]
    open_ = [pair for pair in looks if next(certified_looks(pair[0]), None) is None] or looks
    least = min((look.count for _, look in open_), default=0)
    return [pair for pair in open_ if pair[1].count == least]


def _dividing_batch(
    path: str | PathLike[str], count: int | None, seed: int, asking: Asking
) -> Batch:
    """A random few of the dev items on which judges split. The others cannot tell them apart."""
    studies, count = load_studies(path), count or DEV_ITEMS
    dataset, labelled = (
        studies[0].dataset,
        [i for each in studies for i in each.dataset.labels["id"]],
    )
    dev = in_split(dataset.samples, "dev")
    unlabelled = dev[~dev.isin(labelled)].tolist()
    if not unlabelled:
        raise InputError(
            f"{path}: its samples have no unlabelled dev item. `calibrate split` sets some aside: "
            "taking the hard items out of the test items would leave easy ones to certify on."
        )
    asked = shuffled(unlabelled, seed)[: _ASKED_FOR_EACH * count]
    found = asking.about_each([plan_asking(untrained(study), asked) for study in studies])
    split: set[str] = set()
    for study, (verdicts, _) in zip(studies, found, strict=True):
        split.update(study.dataset.samples["id"][judge_disagreement(study.dataset, verdicts) > 0])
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
