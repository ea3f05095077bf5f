"""Ask the judges of one criterion, or of several within one budget and one set of batches."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha256

from filelock import FileLock, Timeout

from calibrate._run.early_stop import ask_with_early_stop
from calibrate._run.outage import Outage
from calibrate._run.run_plan import RunPlan
from calibrate.core.errors import StoppedError
from calibrate.core.messages import joined, msg
from calibrate.core.records import Verdicts
from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import Sample
from calibrate.runner.run_state import RunOptions
from calibrate.runner.runner import Runner
from calibrate.runner.session import RESUME
from calibrate.runner.store import Store, lock_path
from calibrate.runner.verdict_frames import join_frames, verdict_frame
from calibrate.study.load import Study

Stopped = dict[str, frozenset[str]]
"""The judges that were stopped early, with the ids that they saw."""


def ask_together(
    plans: Sequence[RunPlan],
    options: RunOptions,
    notify: Callable[[str], None],
    *,
    early_stop: bool = False,
    if_no_call: str = "",
) -> list[tuple[Verdicts, Outage]]:
    """For each plan of a study, every judge's verdicts, and the calls that got no reply."""
    warnings, first = design_warnings(plans, options.round), plans[0]
    configs = [config for plan in plans for config in named_apart(plan.study)]
    with resumable(), Store(first.store_path) as store, _one_at_a_time(first, notify):
        with Runner(configs, store, options) as runner:
            parts = [(plan, runner.part(prefix_of(plan.study))) for plan in plans]
            for plan, part in parts:
                part.check_ready(plan.rows)
            for warning in warnings:
                notify(warning)
            each = [(*pair, _stop_early(*pair) if early_stop else {}) for pair in parts]
            runner.fetch(
                [
                    work
                    for plan, part, stopped in each
                    for work in part.workloads(
                        plan.rows, {j.name for j in plan.asked} - set(stopped)
                    )
                ]
            )
            runner.raise_if_stopped()
            outages = [_outage(plan, part, _read(plan, part, gone)) for plan, part, gone in each]
            if if_no_call and configs and not runner.made_calls:
                notify(if_no_call)
        pairs = zip(plans, outages, strict=True)
        return [(plan.with_combined(each.verdicts, each.missing), each) for plan, each in pairs]


def prefix_of(study: Study) -> str:
    return f"{study.criterion}/" if study.criterion else ""


def named_apart(study: Study) -> list[JudgeConfig]:
    """Its asked judges, named like `faithful/gpt` in progress and in messages."""
    return [each.model_copy(update={"name": prefix_of(study) + each.name}) for each in study.judges]


def design_warnings(plans: Sequence[RunPlan], round_name: str | None) -> list[str]:
    """Each once. One that is not about every criterion says which it is about."""
    found = [plan.check_design(round_name) for plan in plans]
    return list(
        dict.fromkeys(
            each
            if all(each in others for others in found)
            else joined(str(plan.study.criterion), msg(": "), each)
            for plan, own in zip(plans, found, strict=True)
            for each in own
        )
    )


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise StoppedError(msg("interrupted. {resume}", resume=RESUME)) from None


@contextmanager
def _one_at_a_time(plan: RunPlan, notify: Callable[[str], None]) -> Iterator[None]:
    """A second run of the same study waits for the first, rather than pay for the same calls."""
    study = sha256(bytes(plan.study.path.resolve())).hexdigest()[:12]
    lock = FileLock(lock_path(plan.store_path, study))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        notify(msg("Another run of {path} is at work. Waiting for it.", path=plan.study.path))
        lock.acquire()
    except OSError as error:
        raise StoppedError(
            msg("{folder} cannot be written: {error}.", folder=plan.store_path.parent, error=error)
        ) from None
    try:
        yield
    finally:
        lock.release()


def _stop_early(plan: RunPlan, runner: Runner) -> Stopped:
    study = plan.study
    # A judge that cannot pass alone may still be of use in a combined one.
    members = {name for each in study.combined for name in each.members}
    alone = [judge for judge in plan.asked if judge.name not in members]
    return ask_with_early_stop(runner, plan.dataset, alone, study.policy)


def _read(plan: RunPlan, runner: Runner, stopped: Stopped) -> Verdicts:
    """Every judge's verdicts, asked and recorded."""
    study = plan.study
    tables = []
    profiles = {judge.name: judge for judge in plan.recorded}
    for judge in plan.asked:
        seen = stopped.get(judge.name)
        tables.append(verdict_frame(runner.read(judge.name, _rows_seen(plan, seen))))
        profiles[judge.name] = replace(runner.profile(judge.name), stopped_after=seen)
    return Verdicts(
        join_frames([*tables, *plan.recorded_tables()]),
        tuple(profiles[name] for name in study.names),
        tuple(warning for verdicts in study.recorded for warning in verdicts.warnings),
    )


def _rows_seen(plan: RunPlan, ids: frozenset[str] | None) -> list[Sample]:
    """Plain copies for a judge that was stopped early, since it was shown no planted fault."""
    return plan.rows if ids is None else [dict(row) for row in plan.rows if row["id"] in ids]


def _outage(plan: RunPlan, runner: Runner, verdicts: Verdicts) -> Outage:
    seen = {judge.name: judge.stopped_after for judge in verdicts.judges}
    errors = {j.name: runner.outages(j.name, _rows_seen(plan, seen[j.name])) for j in plan.asked}
    return Outage(plan.dataset, verdicts, {name: each for name, each in errors.items() if each})
