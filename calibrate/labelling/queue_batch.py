"""The next items to label by a study's queue, which serves all of its criteria."""

from collections.abc import Sequence
from os import PathLike

from calibrate._run.run_plan import plan_pool
from calibrate._run.shared_queue import certified_looks, with_shared_queue
from calibrate.core.errors import InputError
from calibrate.core.label_queue import Look
from calibrate.core.messages import listed, msg, plural, sentences
from calibrate.labelling.batch import Asking, Batch
from calibrate.queues.pool import shuffled
from calibrate.study.every_criterion import load_studies
from calibrate.study.load import Study


def queue_batch(path: str | PathLike[str], count: int | None, asking: Asking) -> Batch:
    """What the next look still needs, or `count`. Shuffled, as the queue follows its strata."""
    studies = load_studies(path)
    assert studies[0].sampling is not None
    if studies[0].sampling.queue is None:
        studies = with_shared_queue(studies, asking.about_each([*map(plan_pool, studies)]))
    if not (waiting := _waiting(studies)):
        raise InputError(
            msg(
                "{path}: its queue is labelled to the last look. `calibrate run` decides.",
                path=path,
            )
        )
    study, look = waiting[0]
    wanted = {item for _, each in waiting for item in (*each.missing, *each.later)}
    goal = _goal(look, wanted, count)
    missing = [item for item in look.queue.ids[:goal] if item in wanted]
    ids = shuffled(missing[:count], look.queue.name)
    summary = _summary(study, look, len(ids), len(missing), goal, several=len(studies) > 1)
    warnings = [*dict.fromkeys(each for study, _ in waiting for each in study.dataset.warnings)]
    if any(each.policy.max_gap_to_raters is not None for each, _ in waiting):
        warnings.append(
            msg(
                "`max_gap_to_raters` needs two labels for each item. Give `labels sheet` two "
                "`--rater` names, or `labels push` `--raters 2`, and bring in both people's labels "
                "before you run the study again."
            )
        )
    needed = [str(study.criterion) for study, _ in waiting] if len(waiting) < len(studies) else []
    if needed:
        only = msg("These items are needed only for {names}.", names=listed(needed))
        summary = sentences(summary, only)
    return Batch(study.dataset, ids, look.queue.name, summary, tuple(warnings), tuple(needed))


def _waiting(studies: Sequence[Study]) -> list[tuple[Study, Look]]:
    """The criteria that are furthest behind. A certified one does not hold the others up."""
    looks = [(each, look) for each in studies if (look := each.dataset.look) and look.missing]
    open_ = [pair for pair in looks if next(certified_looks(pair[0]), None) is None] or looks
    least = min((look.count for _, look in open_), default=0)
    return [pair for pair in open_ if pair[1].count == least]


def _goal(look: Look, wanted: set[str], count: int | None) -> int:
    """The look that `count` items work toward. Every look is paid for, so any may be skipped."""
    ahead = [size for size in look.queue.looks if size > look.count]
    enough = (n for n in ahead if len(wanted.intersection(look.queue.ids[:n])) >= (count or 0))
    return next(enough, ahead[-1])


def _summary(
    study: Study, look: Look, chosen: int, missing: int, goal: int, *, several: bool
) -> str:
    assert study.sampling is not None
    summary = plural(
        "Chose {count:,} of the {n:,} item that the decision at {look:,} labels still needs. "
        "Commit {path} with the study.",
        "Chose {count:,} of the {n:,} items that the decision at {look:,} labels still needs. "
        "Commit {path} with the study.",
        missing,
        count=chosen,
        look=goal,
        path=study.sampling.path,
    )
    if not look.count:
        return summary
    if several:
        unless = msg(
            "They are needed only if `calibrate run` left a criterion with no certified judge at "
            "{look:,}.",
            look=look.count,
        )
    else:
        unless = msg(
            "They are needed only if `calibrate run` certified nothing at {look:,}.",
            look=look.count,
        )
    return sentences(summary, unless)
