"""Run a study: ask its judges about its labelled samples, and decide on each."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from hashlib import sha256
from os import PathLike

from filelock import FileLock, Timeout

from calibrate._certify.analysis import analyse
from calibrate._certify.result import Result, saved_result
from calibrate._run.early_stop import ask_with_early_stop
from calibrate._run.outage import Outage
from calibrate._run.run_plan import RunPlan, check_out, plan_run, with_queue
from calibrate.core.errors import StoppedError
from calibrate.core.messages import localize, msg, parse_language
from calibrate.core.records import History, Verdicts
from calibrate.judges.interface import Sample
from calibrate.ledger.file import Ledger, append, locked, read_ledger
from calibrate.ledger.recording import decide_and_record
from calibrate.ledger.tries import Attempt, Tries
from calibrate.results.findings import Findings
from calibrate.runner.run_state import ProgressCallback, RunOptions
from calibrate.runner.runner import Runner
from calibrate.runner.session import RESUME
from calibrate.runner.store import Store, lock_path
from calibrate.runner.verdict_frames import join_frames, verdict_frame

_log = logging.getLogger("calibrate")

_NO_CALL = msg(
    "No call was made: every reply was already stored, so this run cannot show drift. To ask "
    "afresh, give a new `--round NAME`."
)


def run(
    study: str | PathLike[str],
    *,
    out: str | PathLike[str] | None = None,
    round: str | None = None,
    split: str | None = None,
    budget: float | None = None,
    early_stop: bool = False,
    batch: bool = False,
    wait: bool = True,
    language: str = "en",
    text: bool = True,
    progress: ProgressCallback | None = None,
    notify: Callable[[str], None] = _log.warning,
) -> Result:
    """Score a study's labelled samples with each of its judges, and hold them against its policy.

    Replies are kept in `replies.sqlite` beside the study, so a second run makes no call. What
    was tried is kept there too, in `calibrate-ledger.jsonl`, which is to be committed.

    With `sampling` in the study, the judges see its whole pool, and the first run draws the queue.
    The result is that of the last completed look, and says how many labels the next one needs.

    Args:
        study: The path of the study file.
        out: The folder for the result and its report. Unset, no result is saved.
        round: A name for a fresh start that asks again. Earlier replies are kept.
        split: `"dev"` judges only the dev items, and certifies nothing.
        budget: The most that this run may spend, in the currency of the judges' prices.
        early_stop: Stop asking a judge that cannot plausibly pass.
        batch: Use the providers' batch services, which are cheaper and can take a day.
        wait: Wait for batches to end. If false, `StoppedError` is raised while one is running.
        language: The language of the saved report, `en` or `zh`.
        text: If false, the saved report leaves out the samples' text.
        progress: Called, from another thread, with an object that has `judge`, `done` and `total`.
        notify: Called with each warning that is known before the first call, and if none is made.

    Returns:
        The decision on each judge, with its metrics and certificate.

    Raises:
        InputError: The study, a file that it names, or an argument cannot be used. No call is made.
        StoppedError: The run could not finish. The same call resumes it.

    Examples:
        >>> result = calibrate.run("judges/starter.yaml")
        >>> result.certified
        []
    """
    no_call = localize(parse_language(language), _NO_CALL)
    options = RunOptions(round=round, budget=budget, batch=batch, wait=wait, progress=progress)
    plan = plan_run(study, split, options, early_stop=early_stop)
    check_out(out)
    verdicts, outage = ask_judges(plan, options, notify, early_stop=early_stop, if_no_call=no_call)
    if plan.study.sampling and not plan.dev_only:
        queued = with_queue(plan.study, verdicts, outage)
        plan = replace(plan, study=queued, dataset=queued.dataset)
        outage = replace(outage, dataset=queued.dataset)
        verdicts = plan.with_combined(outage.verdicts)  # A new queue changes how they are known.
    with _resumable():
        attempt = plan.attempt(round)
        return decide_and_record(
            plan.ledger_path,
            attempt,
            verdicts,
            partial(_decide, plan, attempt, verdicts, outage),
            partial(saved_result, out=out, language=language, text=text),
            inherited=plan.inherited_tries(),
        )


def ask_judges(
    plan: RunPlan,
    options: RunOptions,
    notify: Callable[[str], None],
    *,
    early_stop: bool = False,
    if_no_call: str = "",
) -> tuple[Verdicts, Outage]:
    """Every judge's verdicts on the plan's rows, and the calls that got no reply."""
    warnings = plan.check_design(options.round)
    with _resumable(), Store(plan.store_path) as store, _one_at_a_time(plan, notify):
        with Runner(plan.study.judges, store, options) as runner:
            runner.check_ready(plan.rows)
            for warning in warnings:
                notify(warning)
            asked = _collect_verdicts(plan, runner, early_stop)
            outage = _outage(plan, runner, asked)
            if if_no_call and plan.asked and not runner.made_calls:
                notify(if_no_call)
        return plan.with_combined(asked), outage


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise StoppedError(f"interrupted. {RESUME}") from None


@contextmanager
def _one_at_a_time(plan: RunPlan, notify: Callable[[str], None]) -> Iterator[None]:
    """A second run of the same study waits for the first, rather than pay for the same calls."""
    study = sha256(bytes(plan.study.path.resolve())).hexdigest()[:12]
    lock = FileLock(lock_path(plan.store_path, study))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        notify(f"Another run of {plan.study.path} is at work. Waiting for it.")
        lock.acquire()
    except OSError as error:
        raise StoppedError(f"{plan.store_path.parent} cannot be written: {error}.") from None
    try:
        yield
    finally:
        lock.release()


def _collect_verdicts(plan: RunPlan, runner: Runner, early_stop: bool) -> Verdicts:
    """Every judge's verdicts, asked and recorded, or `StoppedError` unless all are in."""
    study = plan.study
    # A judge that cannot pass alone may still be of use in a combined one.
    members = {name for each in study.combined for name in each.members}
    alone = [judge for judge in plan.asked if judge.name not in members]
    stopped = ask_with_early_stop(runner, plan.dataset, alone, study.policy) if early_stop else {}
    runner.ask(plan.rows, [judge.name for judge in plan.asked if judge.name not in stopped])
    runner.raise_if_stopped()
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
    return plan.rows if ids is None else [row for row in plan.rows if row["id"] in ids]


def _outage(plan: RunPlan, runner: Runner, verdicts: Verdicts) -> Outage:
    seen = {judge.name: judge.stopped_after for judge in verdicts.judges}
    errors = {j.name: runner.outages(j.name, _rows_seen(plan, seen[j.name])) for j in plan.asked}
    return Outage(plan.dataset, verdicts, {name: each for name, each in errors.items() if each})


def _decide(
    plan: RunPlan, attempt: Attempt, verdicts: Verdicts, outage: Outage, history: History
) -> Findings:
    """The findings, or `StoppedError` if calls that got no reply could change them."""
    study = plan.study
    decide = partial(
        analyse, plan.dataset, policy=study.policy, slices=study.slices, history=history
    )

    def imagine(asked: Verdicts) -> Findings:
        return decide(plan.with_combined(asked))

    if plan.dataset.between and outage.errors:  # It would count against the judge.
        raise outage.stop()
    findings = decide(verdicts)
    if findings.result.waiting or not outage.could_change(findings, imagine):
        return findings
    ledger = Ledger([*read_ledger(plan.ledger_path), *plan.inherited_tries()])
    tries = Tries(ledger, attempt, verdicts.judges, verdicts.table)
    if entries := tries.entries(outage.had_a_chance(imagine)):
        with locked(plan.unfinished_path):
            append(plan.unfinished_path, entries)
    raise outage.stop()
