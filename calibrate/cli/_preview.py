"""What `calibrate run --dry-run` prints."""

import json
from typing import Any

from rich import box
from rich.table import Table

from calibrate._run.dry_run import JudgePreview, Preview
from calibrate.cli._speech import in_words, say
from calibrate.core.messages import msg
from calibrate.report.terminal.text import bullets, console, plain
from calibrate.report.wording import money
from calibrate.runner.cost import TYPICAL_OUTPUT_TOKENS


def show_preview(preview: Preview, budget: float | None) -> None:
    """The prompts come first, so that the totals are what stays on the screen."""
    out = console()
    for judge in preview.judges:
        where = msg("== {judge} at {endpoint}", judge=judge.name, endpoint=judge.endpoint)
        out.print(plain(in_words(where), "bold"), soft_wrap=True)
        for line in _request_text(judge).split("\n"):
            out.print(plain(line), soft_wrap=True)
        out.print()
    out.print(_table(preview.judges))
    paid = [judge for judge in preview.judges if judge.tokens and judge.calls]
    total = sum(judge.cost or 0 for judge in paid)
    notes = list(preview.warnings)
    if paid:
        notes.append(
            msg(
                "Tokens are estimated from characters, with {tokens} for each reply. A model that "
                "thinks first uses more; a prompt cache makes input cheaper.",
                tokens=TYPICAL_OUTPUT_TOKENS,
            )
        )
    if any(judge.cost is None for judge in paid):
        prices = "prices: {input: 0.5, output: 2}"
        notes.append(msg("For a price, give the judge '{prices}' per million.", prices=prices))
    if budget is not None and total > budget:
        notes.append(
            msg(
                "A budget of {budget:g} would probably stop this run before its end.", budget=budget
            )
        )
    out.print(bullets(map(in_words, notes)))
    calls = sum(judge.calls for judge in preview.judges)
    if paid and all(judge.cost is not None for judge in paid):
        say(
            msg(
                "{calls:,} calls would be made, for about {price}. None was made.",
                calls=calls,
                price=money(total),
            )
        )
    else:
        say(msg("{calls:,} calls would be made. None was made.", calls=calls))


def _request_text(judge: JudgePreview) -> str:
    request = dict(judge.request)
    parts = []
    if judge.tokens:
        turns = (
            [{"role": "system", "content": request.pop("system")}] if "system" in request else []
        )
        for turn in (*turns, *request.pop("messages", ())):
            parts.append(f"-- {turn['role']}\n{_text(turn['content'])}")
    return "\n".join([*parts, f"-- request\n{json.dumps(request, ensure_ascii=False)}"])


def _text(content: Any) -> str:
    return content if isinstance(content, str) else "".join(block["text"] for block in content)


def _table(judges: list[JudgePreview]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column(in_words(msg("Judge")), overflow="fold")
    for heading in (msg("Calls"), msg("Reused"), msg("Tokens in"), msg("Tokens out"), msg("Price")):
        table.add_column(in_words(heading), justify="right", no_wrap=True)
    unpriced = in_words(msg("not set"))
    for judge in judges:
        tokens = judge.tokens
        table.add_row(
            plain(judge.name),
            f"{judge.calls:,}",
            f"{judge.stored:,}",
            f"{tokens.input_tokens:,}" if tokens else "-",
            f"{tokens.output_tokens:,}" if tokens else "-",
            money(judge.cost) if judge.cost is not None else unpriced if tokens else "-",
        )
    return table
