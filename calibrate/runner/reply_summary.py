"""Totals over one judge's replies, and the warnings that follow from them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from calibrate.core.messages import Message, edited, listed, msg, plural
from calibrate.core.records import FAILURE_WORDS
from calibrate.judges.chat.server_errors import one_line
from calibrate.judges.interface import ParsedReply
from calibrate.runner.cost import UsageCounter


@dataclass
class ReplySummary:
    usage: UsageCounter
    asked_between: tuple[float, float] | None = None
    models: Counter[str] = field(default_factory=Counter)
    warnings: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)
    first_causes: dict[str, str] = field(default_factory=dict)

    def add(self, parsed: ParsedReply) -> None:
        if parsed.model:
            self.models[parsed.model] += 1
        if parsed.warning:
            self.warnings[parsed.warning] += 1
        if parsed.failure:
            self.failures[parsed.failure] += 1
            self.first_causes.setdefault(parsed.failure, parsed.explanation or "")

    def add_time(self, received_at: float) -> None:
        oldest, newest = self.asked_between or (received_at, received_at)
        self.asked_between = min(oldest, received_at), max(newest, received_at)

    def warnings_about(self, name: str) -> Iterator[Message]:
        """A change of model, anything odd about the calls, and each kind of failure's cause."""
        if len(self.models) > 1:
            yield msg(
                "The model behind '{name}' changed between calls: {models}. Name a dated "
                "snapshot, or ask afresh with --round.",
                name=name,
                models=listed(f"{model} ({calls:,})" for model, calls in self.models.items()),
            )
        for warning, calls in self.warnings.items():
            yield plural(
                "'{name}', on {n:,} call: {warning}",
                "'{name}', on {n:,} calls: {warning}",
                calls,
                name=name,
                warning=warning,
            )
        for kind, calls in self.failures.items():
            first = edited(self.first_causes[kind], lambda cause: one_line(cause[:700]))
            yield _failure_warning(name, kind, calls, first)


def _failure_warning(name: str, kind: str, calls: int, first: str) -> Message:
    if kind == "error":
        return plural(
            "{n:,} call of '{name}' got no reply; the same command asks again. The first: {first}",
            "{n:,} calls of '{name}' got no reply; the same command asks again. The first: {first}",
            calls,
            name=name,
            first=first,
        )
    return plural(
        "{n:,} call of '{name}' gave no verdict ({kind}). The first: {first}",
        "{n:,} calls of '{name}' gave no verdict ({kind}). The first: {first}",
        calls,
        name=name,
        kind=FAILURE_WORDS[kind],
        first=first,
    )
