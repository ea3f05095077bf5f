"""A corrected pass rate in the terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType

from calibrate.core.intervals import Interval
from calibrate.report.terminal.text import bullets, plain
from calibrate.results.estimate import Estimate, Estimates

_STYLES = {"passed": "bold green", "inconclusive": "yellow", "failed": "red"}
_STATUS_TEXTS = {
    "passed": "passed",
    "failed": "failed",
    "inconclusive": "not passed, since the interval reaches both sides of the limit; more labels "
    "would narrow it",
}


def estimates_view(found: Estimates) -> RenderableType:
    """Each metric's rate, what it rests on and its gates, and then where to look first."""
    lines = [line for name, each in found.metrics.items() for line in _lines(name, each)]
    if found.look_first:
        lines += ["", plain(found.look_first, "bold")]
    return Group(*lines)


def _lines(name: str, found: Estimate) -> Iterator[RenderableType]:
    what = "win rate of answer a" if found.pairwise else "pass rate"
    yield plain(f"{name}: {what} {_rate(found)}, at {found.confidence * 100:g}% confidence", "bold")
    facts = [
        f"Uncorrected, the judge gives {found.judge_rate:.1%} on {found.items:,} items. "
        f"The correction rests on {found.labelled:,} labelled items."
    ]
    if found.labels_only:
        facts.append(f"The labels alone give {_rate(found.labels_only)}.")
    warnings = list(found.warnings)
    if found.baseline and (change := found.difference):
        moved = "better" if change.low > 0 else "worse" if change.high < 0 else ""
        # Beside a rate that was corrected another way, the baseline's would not add up.
        alike = found.baseline.method == found.method
        lead = (
            f"The baseline has {_rate(found.baseline)}. The change"
            if alike
            else "The change from the baseline"
        )
        facts.append(
            f"{lead} is "
            f"{change.estimate * 100:+.1f} points ({change.low * 100:+.1f} to "
            f"{change.high * 100:+.1f}): {f'clearly {moved}' if moved else 'no clear difference'}."
        )
        warnings += [f"Baseline: {warning}" for warning in found.baseline.warnings]
    yield bullets([*facts, *(f"Assumed: {each}" for each in found.assumptions)])
    if warnings:
        yield bullets(warnings, "yellow")
    for gate, status in found.gates.items():
        limit = found.limits[gate] * 100
        rule = (
            f"At least {limit:g}%" if gate == "min_rate" else f"A drop of at most {limit:g} points"
        )
        yield plain(f"{rule}: {_STATUS_TEXTS[status]}.", _STYLES[status])


def _rate(rate: Estimate | Interval) -> str:
    return f"{rate.estimate:.1%} ({rate.low:.1%} to {rate.high:.1%})"
