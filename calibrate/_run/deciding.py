"""From a run's verdicts to its results, each recorded in the ledger."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from calibrate._certify.analysis import analyse
from calibrate._certify.overview import as_criterion
from calibrate._certify.result import Result
from calibrate._run.outage import Outage
from calibrate._run.run_plan import RunPlan
from calibrate._run.shared_queue import certified_looks, with_shared_queue
from calibrate.core.records import History, Verdicts
from calibrate.ledger.file import Ledger, append, locked, read_ledger
from calibrate.ledger.recording import decide_and_record
from calibrate.ledger.tries import Attempt, Tries
from calibrate.ledger.twins import are_twins, coming_tries
from calibrate.results.findings import Findings
from calibrate.study.load import Study


@dataclass(frozen=True)
class Asked:
    """One criterion's plan, and what came of it."""

    plan: RunPlan
    verdicts: Verdicts
    outage: Outage
    round: str | None

    @cached_property
    def attempt(self) -> Attempt:
        return self.plan.attempt(self.round)

    def at(self, study: Study) -> "Asked":
        """With the labels of a queue's look, which also change how combined judges are known."""
        plan = replace(self.plan, study=study, dataset=study.dataset)
        outage = replace(self.outage, dataset=study.dataset)
        return Asked(plan, plan.with_combined(outage.verdicts), outage, self.round)


def with_queue_drawn(every: Sequence[Asked]) -> list[Asked]:
    queued = [each for each in every if each.plan.study.sampling and not each.plan.dev_only]
    if not queued:
        return list(every)
    asked = [(each.verdicts, each.outage) for each in queued]
    studies = with_shared_queue([each.plan.study for each in queued], asked)
    drawn = {study.criterion: each.at(study) for each, study in zip(queued, studies, strict=True)}
    return [drawn.get(each.plan.study.criterion, each) for each in every]


def decide(asked: Asked, every: Sequence[Asked], save: Callable[[Findings], Result]) -> Result:
    """A shared queue goes on for the criteria that are still open. Its later looks are stricter,
    so a criterion keeps the look that certified it, unless the new labels decide something."""
    twins = [each for each in every if are_twins(asked.attempt, each.attempt)]
    study = asked.plan.study
    earlier = next(certified_looks(study), None) if not asked.plan.dev_only else None
    if earlier is None or earlier.look == study.dataset.look:
        return _record(asked, twins, save)
    then = asked.at(replace(study, dataset=earlier))
    now = _record(asked, twins, Result).findings.result.judges
    before = _record(then, twins, Result).findings.result.judges
    held = [name for name, judge in before.items() if judge.certificate]
    lost = [name for name in held if not now[name].certificate]
    keeps = lost and all(now[name].decision != "rejected" for name in held)
    return _record(then if keeps else asked, twins, save)


def _record(asked: Asked, twins: Sequence[Asked], save: Callable[[Findings], Result]) -> Result:
    plan, names = asked.plan, [str(each.plan.study.criterion) for each in twins]
    theirs = coming_tries(plan.ledger_path, [(each.attempt, each.verdicts) for each in twins])

    def findings(history: History) -> Findings:
        found = _decide(plan, asked.attempt, asked.verdicts, asked.outage, history)
        return as_criterion(replace(found, origin=plan.study.origin), plan.study.criterion, names)

    inherited = [*plan.inherited_tries(), *theirs]
    return decide_and_record(
        plan.ledger_path, asked.attempt, asked.verdicts, findings, save, inherited
    )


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
