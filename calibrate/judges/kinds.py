"""The kinds of judge. A new kind is a module that defines `KIND`, and a line in `KINDS`."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from calibrate.judges.chat.client import ChatClient
    from calibrate.judges.config import JudgeConfig
    from calibrate.judges.interface import Judge
    from calibrate.rubrics.rubric import Rubric

KINDS = {
    "openai": "calibrate.judges.chat.openai_api",
    "anthropic": "calibrate.judges.chat.anthropic_api",
    "hf": "calibrate.judges.local.judge",
    "builtin": "calibrate.judges.baselines",
    "python": "calibrate.judges.function",
}
"""For each prefix of `model`, the kind's module, which is imported on first use."""


@dataclass(frozen=True)
class JudgeKind:
    """What other code may know about a kind. The `Judge` that it builds checks the samples, and
    says what its certificate must record."""

    build: "Callable[[JudgeConfig, Rubric], Judge]"
    """Needs no key, and loads no SDK or model."""
    settings: tuple[str, ...] = ()
    """The groups of settings that it takes beyond the common ones, such as `config.CHAT`."""
    check_settings: "Callable[[JudgeConfig], None]" = lambda config: None
    """Raises `ValueError` for a value that this kind cannot use."""
    paid_by_token: bool = False
    """A budget and a dry run count its calls."""
    free: bool = False
    """Its cost is zero, where that of another judge without prices is unknown."""
    reads_any_column: bool = False
    """It sees the whole sample, whatever its rubric shows."""
    chat_client: "type[ChatClient] | None" = None
    """Set for a language model, which can be sent any prompt and writes its own verdict."""


def load_kind(prefix: str) -> JudgeKind:
    kind: JudgeKind = import_module(KINDS[prefix]).KIND
    return kind


def find_kind(model: str) -> JudgeKind | None:
    """The kind that a name such as `openai/gpt-6-luna` starts with, if any."""
    prefix, slash, _ = model.partition("/")
    return load_kind(prefix) if slash and prefix in KINDS else None
