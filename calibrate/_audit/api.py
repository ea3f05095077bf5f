"""Hold a new result against an earlier one. No model is called."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

from calibrate._audit.between import review_between
from calibrate._audit.result import Audit
from calibrate._audit.review import review
from calibrate._audit.trend import NamedResult
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.ledger.alarms import record_alarms
from calibrate.results.findings import Findings
from calibrate.results.result_file import earlier_folders
from calibrate.results.sources import ResultSource, findings_of, folder_of, result_of


def audit(result: ResultSource, baseline: ResultSource | Sequence[ResultSource]) -> Audit:
    """Whether any judge is clearly worse than it was, or now fails a gate.

    An alarm withdraws the judge's earlier certificate, in the ledger of these results.

    Args:
        result: The new result: its folder, or a `Result`.
        baseline: The earlier result. Several, oldest first, draw a trend; the last one decides.

    Returns:
        An answer whose `outcome` is `alarm`, `inconclusive` or `steady`. It is false on an alarm.

    Raises:
        InputError: A result cannot be read, or the two differ in scale or share no judge.

    Examples:
        Replies that were not asked for afresh cannot show drift:

        >>> result = calibrate.run("judges/starter.yaml")
        >>> calibrate.audit(result, baseline=result).outcome
        'inconclusive'
    """
    several = isinstance(baseline, Sequence) and not isinstance(baseline, str)
    baselines = cast(Sequence[ResultSource], baseline if several else [baseline])
    if not baselines:
        raise InputError(msg("Give at least one earlier result as the baseline."))
    new, earlier = findings_of(result), findings_of(baselines[-1])
    _refuse_other_criterion(earlier, new)
    given = [_named(each, f"baseline {place}") for place, each in enumerate(baselines, 1)]
    latest = _named(result, "new")
    series = [*_with_earlier_rounds(result, baselines, given, latest), latest]
    between = new.dataset.between
    if earlier.dataset.between and not between:
        raise InputError(
            msg(
                "The baseline's labels were chosen where two sides differ, so it has no figure to "
                "hold the new result against. Give an earlier result of random or planned labels."
            )
        )
    found = (review_between if between else review)(earlier, new, given[-1].name, series)
    if between and between.earlier is None and between.a in earlier.result.judges:
        return Audit(found)  # That B is worse than A says nothing against a certificate of A.
    notes = [*record_alarms(found, [*baselines, result], earlier, new), *found.notes]
    return Audit(found.model_copy(update={"notes": notes}))


def _refuse_other_criterion(earlier: Findings, new: Findings) -> None:
    """A criterion may have been renamed, which its rubrics would show."""
    then, now = earlier.result.criterion, new.result.criterion
    old, fresh = (
        {j.factors.get("rubric") for j in each.verdicts.judges} for each in (earlier, new)
    )
    if then and now and then != now and not (old & fresh) - {None}:
        raise InputError(
            msg(
                "The results are about different criteria, '{then}' and '{now}'. Give the "
                "baseline's folder for '{now}'.",
                then=then,
                now=now,
            )
        )


def _named(source: ResultSource, unnamed: str) -> NamedResult:
    result, folder = result_of(source), folder_of(source)
    if result.round or folder is None:
        return NamedResult(result.round or unnamed, result, saved=folder is not None)
    folder = folder.resolve()
    if folder.name == result.criterion:  # Every run has a folder of that name.
        return NamedResult(f"{folder.parent.name}/{folder.name}", result, saved=True)
    set_aside = folder.parent.name == "earlier"
    return NamedResult(f"earlier/{folder.name}" if set_aside else folder.name, result, saved=True)


def _with_earlier_rounds(
    result: ResultSource,
    baselines: Sequence[ResultSource],
    given: list[NamedResult],
    latest: NamedResult,
) -> list[NamedResult]:
    """The baselines, and the last result of each other round that the new one's folder keeps."""
    folder = folder_of(result)
    kept = [] if folder is None else [path.resolve() for path in earlier_folders(folder)]
    places = [folder.resolve() if (folder := folder_of(each)) else None for each in baselines]
    named: dict[Path | None, NamedResult] = dict(zip(places, given, strict=True))
    rounds = {each.result.round for each in (*given, latest)}
    chosen = []
    for path in reversed(kept):
        with suppress(InputError):  # What a folder held before need not be a result.
            each = named.get(path) or _named(path, "")
            if path in named or each.result.round not in rounds:
                rounds.add(each.result.round)
                chosen.append(each)
    elsewhere = [each for place, each in zip(places, given, strict=True) if place not in kept]
    return [*elsewhere, *reversed(chosen)]
