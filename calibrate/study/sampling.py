"""A study's `sampling`, and the queue that is kept beside it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import Field

from calibrate.core.errors import InputError
from calibrate.core.label_queue import LabelQueue
from calibrate.core.messages import msg
from calibrate.core.policy import Policy
from calibrate.core.records import Dataset, Verdicts
from calibrate.core.settings import Settings
from calibrate.queues.draw import DEFAULT_SIZE, Judged, draw_queue
from calibrate.queues.pool import in_split, random_pool
from calibrate.queues.progress import at_look


class Sampling(Settings):
    """Label a planned queue, and not a plain random sample."""

    size: int = Field(
        default=DEFAULT_SIZE,
        ge=1,
        description="How many labels to plan for. The looks run from half of it to twice it.",
    )
    pool: int = Field(
        default=3000, ge=1, description="How many test samples the judges are asked about."
    )
    seed: int = Field(default=0, ge=0, description="The same seed gives the same pool and queue.")


@dataclass(frozen=True)
class StudyQueue:
    settings: Sampling
    path: Path
    every_label: Dataset
    """With the labels that no look has reached, too."""
    queue: LabelQueue | None
    """None until the judges have seen the pool."""
    shared_pool: list[str] | None = None
    beside: Sequence[Judged] = ()
    """The pool and the other criteria of a queue that is still to be drawn for several."""

    @property
    def pool(self) -> list[str]:
        if self.queue:
            return self.queue.pool
        return self.shared_pool or random_pool(
            self.every_label, self.settings.pool, self.settings.seed
        )

    def dataset(self, limit: int | None = None) -> Dataset:
        """As `at_look`. Until there is a queue, no test label counts."""
        if self.queue:
            return at_look(self.every_label, self.queue, limit)
        labels, dev = self.every_label.labels, in_split(self.every_label.samples, "dev")
        return replace(self.every_label, labels=labels[labels["id"].isin(dev)])

    def drawn(self, verdicts: Verdicts, policy: Policy) -> "StudyQueue":
        """With its queue, which is stored if it is new. `verdicts` cover the pool."""
        if self.queue:
            return self
        size, seed = self.settings.size, self.settings.seed
        queue = draw_queue(self.every_label, verdicts, policy, self.pool, size, seed, self.beside)
        queue.save(self.path)
        return replace(self, queue=queue)


def queue_path(study: Path) -> Path:
    return study.with_suffix(".queue.json")


def study_queue(study: Path, settings: Sampling | None, dataset: Dataset) -> StudyQueue | None:
    """What does not fit the stored queue is refused here, before any judge is paid."""
    path = queue_path(study)
    queue = LabelQueue.load(path) if path.exists() else None
    anew = msg(
        "If none of its items has been handed out, you can delete {path} instead.", path=path
    )
    if settings is None:
        if queue:
            raise InputError(
                msg(
                    "{study} has no 'sampling', but a queue lies beside it, whose labels are no "
                    "random sample. Put 'sampling' back. {anew}",
                    study=study,
                    anew=anew,
                )
            )
        return None
    found = StudyQueue(settings, path, dataset, queue)
    if queue is None and dataset.queues:
        raise InputError(
            msg(
                "{study}: its labels were chosen by the queue {queue}, and {path} is missing. "
                "Restore it from version control, or from a result's evidence/queue.json.",
                study=study,
                queue=min(dataset.queues),
                path=path,
            )
        )
    if queue and (queue.size, queue.seed) != (settings.size, settings.seed):
        raise InputError(
            msg(
                "{study}: its queue was drawn with size: {size} and seed: {seed}, which must be "
                "fixed before labelling. Put them back. {anew}",
                study=study,
                size=queue.size,
                seed=queue.seed,
                anew=anew,
            )
        )
    if (pool := len(found.pool)) < settings.size:
        raise InputError(
            msg(
                "{study}: sampling plans for {size:,} labels, and its pool has only {pool:,} test "
                "samples. Add samples, raise 'pool', or lower 'size'.",
                study=study,
                size=settings.size,
                pool=pool,
            )
        )
    return found
