"""Hold a new result against an earlier one. No model is called."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

from calibrate._audit.result import Audit
from calibrate._audit.review import review
from calibrate._audit.trend import Point, trend
from calibrate._check.validity import certificate_of
from calibrate.core.errors import InputError
from calibrate.results.findings import Findings
from calibrate.results.result_file import earlier_folders
from calibrate.results.sources import ResultSource, findings_of, folder_of, summary_of


def audit(result: ResultSource, baseline: ResultSource | Sequence[ResultSource]) -> Audit:
    """Whether any judge is clearly worse than it was, or now fails a gate.

    Each result is a folder or a `Result`. Several baselines, oldest first, draw a trend; `result`
    is held against the last of them.
    """
    several = isinstance(baseline, Sequence) and not isinstance(baseline, str)
    baselines = cast(Sequence[ResultSource], baseline if several else [baseline])
    if not baselines:
        raise InputError("Give at least one earlier result as the baseline.")
    new, earlier = findings_of(result), findings_of(baselines[-1])
    found = review(earlier, new)
    given = [_point(each, f"baseline {place}") for place, each in enumerate(baselines, 1)]
    latest = _point(result, "new")
    points = [*_with_earlier_rounds(result, baselines, given, latest), latest]
    expiring = dict(_expiring(earlier, new))
    return Audit(found, trend(points, found.judges), expiring, given[-1].name, latest.name)


def _point(source: ResultSource, unnamed: str) -> Point:
    summary, folder = summary_of(source), folder_of(source)
    if summary["round"] or folder is None:
        return Point(summary["round"] or unnamed, summary)
    folder = folder.resolve()
    return Point(
        f"earlier/{folder.name}" if folder.parent.name == "earlier" else folder.name, summary
    )


def _with_earlier_rounds(
    result: ResultSource, baselines: Sequence[ResultSource], given: list[Point], latest: Point
) -> list[Point]:
    """The baselines, and the last result of each other round that the new one's folder keeps."""
    folder = folder_of(result)
    kept = [] if folder is None else [path.resolve() for path in earlier_folders(folder)]
    places = [folder.resolve() if (folder := folder_of(each)) else None for each in baselines]
    named: dict[Path | None, Point] = dict(zip(places, given, strict=True))
    rounds = {point.summary["round"] for point in (*given, latest)}
    chosen = []
    for path in reversed(kept):
        with suppress(InputError):  # What a folder held before need not be a result.
            point = named.get(path) or _point(path, "")
            if path in named or point.summary["round"] not in rounds:
                rounds.add(point.summary["round"])
                chosen.append(point)
    elsewhere = [point for place, point in zip(places, given, strict=True) if place not in kept]
    return [*elsewhere, *reversed(chosen)]


def _expiring(earlier: Findings, new: Findings) -> Iterator[tuple[str, str]]:
    """Each judge whose latest certificate has ended or soon will."""
    latest = {
        name: certificate
        for findings in (earlier, new)
        for name in findings.summary["judges"]
        if (certificate := certificate_of(findings.summary, name))
    }
    for name, certificate in latest.items():
        if notice := certificate.expiry_notice():
            yield name, notice
