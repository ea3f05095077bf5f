"""From recorded verdicts to a result for each criterion, with one ledger over all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from calibrate._certify.analysis import analyse
from calibrate._certify.overview import as_criterion
from calibrate._certify.result import Result
from calibrate.core.policy import Policy
from calibrate.core.records import History, Verdicts
from calibrate.ledger.recording import decide_and_record
from calibrate.ledger.tries import Attempt
from calibrate.ledger.twins import are_twins, coming_tries
from calibrate.results.findings import Findings
from calibrate.results.origin import Origin


def own_policy(policy: Policy, own: Verdicts, every: Sequence[Verdicts]) -> Policy:
    """Without the candidates that answer only other criteria, unless that would leave none."""
    elsewhere = {j.name for each in every for j in each.judges} - {j.name for j in own.judges}
    kept = [name for name in policy.candidates if name not in elsewhere]
    fewer = kept and kept != policy.candidates
    return policy.model_copy(update={"candidates": kept}) if fewer else policy


def decide_on(
    criterion: str | None,
    every: Mapping[str | None, tuple[Attempt, Verdicts]],
    slices: Sequence[str],
    ledger: Path | None,
    save: Callable[..., Result],
    origin: Origin,
) -> Result:
    attempt, verdicts = every[criterion]
    twins = {str(name): each for name, each in every.items() if are_twins(attempt, each[0])}
    found = partial(analyse, attempt.dataset, verdicts, attempt.policy, slices=slices)

    def decide(history: History) -> Findings:
        named = replace(found(history=history), origin=origin.reading(attempt.dataset))
        return as_criterion(named, criterion, list(twins))

    if ledger is None:
        theirs = sum(len(each.judges) for _, each in twins.values())
        return Result(decide(History(other_judges=attempt.also_tried + theirs)))
    inherited = coming_tries(ledger, list(twins.values()))
    return decide_and_record(ledger, attempt, verdicts, decide, save, inherited)
