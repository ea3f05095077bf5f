"""One labelling queue for all the criteria of a study."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from calibrate._run.outage import Outage
from calibrate._run.run_plan import with_queue
from calibrate.core.records import Dataset, Verdicts
from calibrate.ledger.entries import Issued
from calibrate.ledger.file import ledger_in, read_ledger
from calibrate.ledger.item_hashes import HashedItems
from calibrate.ledger.recording import seen_from
from calibrate.queues.draw import Judged
from calibrate.study.load import Study


def with_shared_queue(
    studies: Sequence[Study], asked: Sequence[tuple[Verdicts, Outage]]
) -> list[Study]:
    """The studies with their queue, which is drawn if this is the first time."""
    first, *others = studies
    assert first.sampling is not None
    if first.sampling.queue:
        return list(studies)
    beside = []
    for study, (verdicts, outage) in zip(others, asked[1:], strict=True):
        assert study.sampling is not None
        if outage.is_wide:
            with_queue(study, verdicts, outage)  # It stops the run, and says why.
        beside.append(Judged(study.sampling.every_label, verdicts, study.policy))
    drawn = with_queue(replace(first, sampling=replace(first.sampling, beside=beside)), *asked[0])
    assert drawn.sampling is not None
    queued = (
        replace(each.sampling, queue=drawn.sampling.queue) for each in others if each.sampling
    )
    pairs = zip(others, queued, strict=True)
    return [drawn, *(replace(study, sampling=own, dataset=own.dataset()) for study, own in pairs)]


def certified_looks(study: Study) -> Iterator[Dataset]:
    """The study's labels at each look of its queue that gave a certificate, the latest first."""
    look, path = study.dataset.look, ledger_in(study.path.parent)
    if not (study.criterion and study.sampling and look):
        return
    issued = {each.label_set for each in read_ledger(path).all(Issued)}
    for count in reversed(look.queue.looks if issued else []):
        if count <= look.count:
            dataset = study.sampling.dataset(count)
            if HashedItems(dataset, seen_from(path, study.labels_path)).label_set.key in issued:
                yield dataset
