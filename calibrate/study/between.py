"""A study's `between` queue, which is kept beside it. Its labels take no part in certifying."""

from dataclasses import dataclass, replace
from pathlib import Path

from calibrate.core.errors import InputError
from calibrate.core.label_queue import BETWEEN_MARK, LabelQueue
from calibrate.core.library_wording import recognized
from calibrate.core.messages import msg, plural
from calibrate.core.records import Dataset
from calibrate.queues.progress import at_look

UNNAMED_ROUND = "none"
"""What `--between` calls the runs that had no `--round`."""


def between_path(study: Path, criterion: str | None = None) -> Path:
    return study.with_suffix(f".{criterion}.between.json" if criterion else ".between.json")


@dataclass(frozen=True)
class StudyBetween:
    path: Path
    every_label: Dataset
    queue: LabelQueue | None

    @classmethod
    def of(cls, study: Path, dataset: Dataset, criterion: str | None = None) -> "StudyBetween":
        path = between_path(study, criterion)
        return cls(path, dataset, LabelQueue.load(path) if path.exists() else None)

    def serves(self, round_name: str | None) -> bool:
        """Whether a run in this round is about the queue."""
        between = self.queue.between if self.queue else None
        return between is not None and round_name == (between.b if between.earlier else None)

    def stored(self, queue: LabelQueue) -> "StudyBetween":
        """With a new queue. An earlier one is kept under its own name."""
        at_look(self.every_label, queue)  # It refuses a second draw for the same two.
        if self.queue:
            self.queue.save(self.path.with_suffix("").with_suffix(f".{self.queue.name}.json"))
            try:
                self.path.unlink()
            except OSError as error:
                raise InputError(
                    msg(
                        "{path} cannot be replaced: {cause}.",
                        path=self.path,
                        cause=recognized(error.strerror),
                    )
                ) from None
        queue.save(self.path)
        return replace(self, queue=queue)


def without_between(dataset: Dataset, *, queue_drawn: bool) -> Dataset:
    """The labels that can certify. A queue that is drawn already takes its own, whoever asked."""
    queues = frozenset(name for name in dataset.queues if not name.startswith(BETWEEN_MARK))
    if queue_drawn or not dataset.between_ids:
        return replace(dataset, queues=queues)
    notice = plural(
        "{n:,} item was labelled where two sides differ. It is no random sample, and is left out.",
        "{n:,} items were labelled where two sides differ. They are no random sample, and are "
        "left out.",
        len(dataset.between_ids),
    )
    labels = dataset.labels[~dataset.labels["id"].isin(dataset.between_ids)]
    return replace(
        dataset,
        labels=labels.reset_index(drop=True),
        queues=queues,
        skipped=dataset.skipped - dataset.between_ids,
        warnings=(*dataset.warnings, notice),
    )
