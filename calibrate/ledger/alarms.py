"""An audit's alarm, written where `check` and `score` will find it."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from calibrate.core.clock import now, today
from calibrate.core.errors import InputError
from calibrate.core.messages import msg, quoting_data
from calibrate.core.secrets import shown_configuration
from calibrate.ledger.entries import Withdrawal
from calibrate.ledger.file import append, locked
from calibrate.ledger.links import link_of, linked_ledger, own_ledger
from calibrate.ledger.withdrawal import certificate_key, judge_key, sentences
from calibrate.results.audit import AuditResult
from calibrate.results.findings import Findings
from calibrate.results.sources import ResultSource, result_of


def record_alarms(
    audit: AuditResult,
    sources: Sequence[ResultSource],
    earlier: Findings,
    new: Findings,
) -> list[str]:
    """Withdraw certificates, and say so. `sources` are the baselines and then the new result."""
    withdrawals = list(_withdrawals(audit, sources, earlier, new))
    if not withdrawals:
        return []
    # A result whose ledger is out of reach gets one in its folder, which `check` always reads.
    found = (linked_ledger(each) or own_ledger(each) for each in sources)
    paths: set[Path] = {path for path in found if path}
    try:
        for path in sorted(paths):
            with locked(path):
                append(path, withdrawals)
    except InputError as error:
        return [quoting_data(msg("The alarm could not be recorded. {error}", error=error))]
    return [
        msg(
            "The earlier certificate of {name} is withdrawn. Commit the ledger, so that `check` "
            "sees this everywhere.",
            name=each.name,
        )
        for each in withdrawals
        if paths and each.certificates
    ]


def _withdrawals(
    audit: AuditResult, sources: Sequence[ResultSource], earlier: Findings, new: Findings
) -> Iterator[Withdrawal]:
    before, link = link_of(sources[-2]), link_of(sources[-1])
    if before and link and link.tested_at < before.tested_at:
        return  # The two were given the wrong way round, so the judge got better.
    profiles = [{judge.name: judge for judge in side.verdicts.judges} for side in (earlier, new)]
    for name, judge in audit.judges.items():
        old, fresh = (side[name] for side in profiles)
        # Another configuration under the same name says nothing against the one that was certified.
        same = _are_alike(old.configuration, fresh.configuration) or (
            old.recorded and fresh.recorded
        )
        swapped = old.asked_on and fresh.asked_on and fresh.asked_on < old.asked_on
        if judge.outcome != "alarm" or not same or swapped:
            continue
        # The new result's own certificate rests on the judge as it is now, so it stands.
        standing = set(_certificates(sources[-1:], name, fresh.configuration))
        ended = set(_certificates(sources[:-1], name, old.configuration)) - standing
        at = link.tested_at if link else now()
        yield Withdrawal(
            name=name,
            on=today(),
            judge=judge_key(name, old.configuration),
            label_set=link.label_set if link else None,
            at=at,
            round_began=link.round_began if link else at,
            cause="alarm",
            round=new.result.round,
            why=sentences(judge.reasons),
            certificates=tuple(sorted(ended)),
            spared=tuple(standing),
        )


def _are_alike(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    return shown_configuration(one) == shown_configuration(other)


def _certificates(
    sources: Sequence[ResultSource], name: str, configuration: Mapping[str, Any]
) -> Iterator[str]:
    for result in map(result_of, sources):
        certificate = result.judges[name].certificate if name in result.judges else None
        if certificate and _are_alike(certificate.configuration, configuration):
            yield certificate_key(certificate, result.round)
