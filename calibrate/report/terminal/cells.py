"""The cells of a table of judges, in the terminal."""

from rich.text import Text

from calibrate.core.messages import msg
from calibrate.metrics.registry import written
from calibrate.report.standings import Standing
from calibrate.report.terminal.text import in_terminal
from calibrate.report.wording import status_mark, status_word

STYLES = {
    **dict.fromkeys(("certified", "passed", "good"), "green"),
    **dict.fromkeys(("inconclusive", "unmeasured", "expired", "unsure"), "yellow"),
    "measured": "dim",
    **dict.fromkeys(("rejected", "failed", "stopped", "withdrawn", "bad"), "red"),
}
HEADINGS = {
    "within_one": msg("Within one grade"),
    "position_bias": msg("Position"),
    "length_bias": msg("Length"),
    "self_preference": msg("Self"),
}
MAX_IN_FULL = 6
"""With more judges than this, a view is cut down to what fits a screen or two."""
MAX_ROWS = 8
"""How many judges such a view lists."""
BIAS_KEY = msg("Bias: 0 is fair. ✓ passed, ? too close to tell, ✗ failed.")


def gate_cell(judge: Standing, name: str) -> Text:
    gate, shown = judge.gates[name], judge.shown_for(name)
    if shown is None:
        return Text("-", "dim")
    value = f"{written(gate.decided_by, shown.estimate):>5}"
    if gate.status not in STYLES:
        return Text(value)
    return Text(f"{value} {status_mark(gate.status)}", STYLES[gate.status])


def status_cell(judge: Standing, language: str) -> Text:
    return Text(in_terminal(language, status_word(judge.status)), STYLES[judge.status])
