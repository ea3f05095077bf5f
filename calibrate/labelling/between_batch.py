"""The next items to label for an A/B test or an audit: those on which two sides differ."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike

from calibrate._run.run_plan import RunPlan, only_judges, plan_asking
from calibrate.core.errors import InputError, suggest
from calibrate.core.label_queue import LabelQueue
from calibrate.core.messages import msg, plural
from calibrate.core.records import Verdicts
from calibrate.labelling.batch import Asking, Batch
from calibrate.queues.between import BETWEEN_SIZE, between_judges, between_rounds, two_names
from calibrate.queues.pool import in_split, shuffled
from calibrate.queues.progress import at_look
from calibrate.runner.run_state import RunOptions
from calibrate.runner.runner import Runner
from calibrate.runner.store import Store
from calibrate.runner.verdict_frames import join_frames, verdict_frame
from calibrate.study.between import UNNAMED_ROUND
from calibrate.study.load import Study, load_study
from calibrate.study.sampling import Sampling

_LEAST_ANSWERED = 0.9
"""Of the pool, in the earlier round. Fewer may be no random part of it."""


def between_batch(
    path: str | PathLike[str],
    criterion: str | None,
    names: Sequence[str],
    count: int | None,
    seed: int,
    asking: Asking,
) -> Batch:
    """What the next look still needs. At the first draw, `count` is the planned size."""
    a, b = two_names(names)
    study = load_study(path, criterion=criterion, labels_to_come=True)
    kept = study.between
    drawn = kept.queue.between if kept.queue else None
    if drawn is None or {drawn.a, drawn.b} != {a, b}:
        kept = kept.stored(_draw(study, a, b, count or BETWEEN_SIZE, seed, asking))
    queue = kept.queue
    assert queue is not None
    assert queue.between is not None
    dataset = at_look(kept.every_label, queue)
    assert dataset.look is not None
    look, pool = dataset.look, len(queue.pool)
    found = plural(
        "{count:,} of {n:,} item", "{count:,} of {n:,} items", pool, count=sum(queue.strata)
    )
    run = "calibrate run" + (f" --round {queue.between.b}" if queue.between.earlier else "")
    if not look.missing:
        raise InputError(
            msg(
                "{a} and {b} differ on {found}, and none is left to label. Go on with `{run}`.",
                a=a,
                b=b,
                found=found,
                run=run,
            )
        )
    ids = list(look.missing[:count])
    summary = msg(
        "{a} and {b} differ on {found}. Chose {count:,}, of the {missing:,} that the answer at "
        "{look:,} labels still needs. Such labels certify nothing. Commit {path} with the study, "
        "and once they are labelled, go on with `{run}`.",
        a=a,
        b=b,
        found=found,
        count=len(ids),
        missing=len(look.missing),
        look=look.next_count,
        path=kept.path,
        run=run,
    )
    own = (study.criterion,) if study.criterion else ()
    return Batch(dataset, ids, queue.name, summary, dataset.warnings, own)


def _draw(study: Study, a: str, b: str, size: int, seed: int, asking: Asking) -> LabelQueue:
    dataset, judges = study.between.every_label, [*study.names, *(c.name for c in study.combined)]
    pool = shuffled(in_split(dataset.samples, "test").tolist(), 0)[: Sampling().pool]
    if study.sampling:
        pool = study.sampling.pool
    study = replace(study, dataset=replace(study.dataset, warnings=()))  # The batch has its own.
    if a in judges or b in judges:
        plan = plan_asking(only_judges(study, [a, b]), pool)
        return between_judges(dataset, asking.in_full(plan, None), (a, b), pool, size, seed)
    first = None if a == UNNAMED_ROUND else a
    earlier, answered = _stored(plan_asking(study, pool, first), first)
    answered = list(filter(set(pool).__contains__, answered))  # Not those that were trained on.
    if not answered:
        raise InputError(
            msg(
                "{path}: '{a}' is neither a judge nor a round with stored replies. {fix} Runs "
                "with no --round are the round '{unnamed}'.",
                path=study.path,
                a=a,
                fix=suggest(a, judges),
                unnamed=UNNAMED_ROUND,
            )
        )
    if len(answered) < _LEAST_ANSWERED * len(pool):
        raise InputError(
            msg(
                "{path}: the round '{a}' has replies on {answered:,} of the pool's {pool:,} "
                "items, and to ask now would show today's judge. Audit on the labels that you "
                "have. With 'sampling' in the study, each round sees the whole pool.",
                path=study.path,
                a=a,
                answered=len(answered),
                pool=len(pool),
            )
        )
    if b == UNNAMED_ROUND:
        raise InputError(
            msg("Name the earlier round first. The later one needs a name of its own.")
        )
    now = asking.in_full(plan_asking(study, answered, b), b)
    return between_rounds(dataset, earlier, now, (a, b), answered, size, seed)


def _stored(plan: RunPlan, round_name: str | None) -> tuple[Verdicts, list[str]]:
    """A round's verdicts, with no call, and the items on which every judge has its replies."""
    if not plan.asked or not plan.store_path.exists():
        return Verdicts(verdict_frame([]), ()), []
    options = RunOptions(round=round_name)
    with Store(plan.store_path) as store, Runner(plan.study.judges, store, options) as runner:
        tables = [verdict_frame(runner.read(each.name, plan.rows)) for each in plan.asked]
    table = join_frames(tables)
    unanswered = set(table["id"][(table["failure"] == "error") & table["probe"].isna()])
    asked = Verdicts(join_frames([table, *plan.recorded_tables()]), (*plan.asked, *plan.recorded))
    answered = [row["id"] for row in plan.rows if row["id"] not in unanswered]
    return plan.with_combined(asked) if answered else asked, answered
