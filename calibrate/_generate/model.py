"""The chat model that writes: named as a judge is, or set up by a judge file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from calibrate._generate.filters import Draft
from calibrate._generate.writing import Writing
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.yaml_files import read_yaml
from calibrate.core.yaml_traps import refuse_retyped
from calibrate.data.options import FilePath
from calibrate.judges.chat.client import Prompt
from calibrate.judges.config import JudgeConfig
from calibrate.runner.cost import price
from calibrate.runner.free_text import Writer, Written
from calibrate.study.grid import expand_grid


@dataclass(frozen=True)
class Forecast:
    """The calls that are due if no further question is dropped."""

    calls: int
    tokens: int
    cost: float | None
    prompt: Prompt | None


class _NotStoredError(Exception):
    """A dry run has come to the first prompts that would be sent."""


def model_config(model: FilePath | Mapping[str, Any], budget: float | None) -> JudgeConfig:
    where, folder = "--model", Path.cwd()
    entry: Any = model if isinstance(model, Mapping) else {"model": str(model)}
    if not isinstance(model, Mapping) and Path(model).suffix.lower() in (".yaml", ".yml"):
        path = Path(model).expanduser()
        entry, where, folder = read_yaml(path), str(path), path.resolve().parent
    configs = []
    if isinstance(entry, Mapping) and "model" in entry:
        refuse_retyped(entry, where)
        configs = expand_grid(entry, where, pairwise=False, folder=folder)
    if len(configs) != 1:
        raise InputError(
            msg(
                "{where} must give one model with one value for each setting, as the files in "
                "judges/services do.",
                where=where,
            )
        )
    if budget is not None and not configs[0].prices:
        raise InputError(
            msg(
                "A budget needs prices. Give --model a judge file with what a million tokens "
                "cost, as in `{example}`.",
                example="prices: {input: 0.5, output: 2}",
            )
        )
    return configs[0]


def forecast(writing: Writing, writer: Writer, config: JudgeConfig) -> Forecast:
    """Go as far as the stored replies lead, and price the rest of that round."""
    due: list[Prompt] = []

    def stored_only(prompts: Sequence[Prompt]) -> list[Written]:
        if writer.to_send(prompts):
            due.extend(prompts)
            raise _NotStoredError
        return writer.write(prompts)

    try:
        writing.run(stored_only)
    except _NotStoredError:
        # The opening of a passage stands in for the question that is not written yet.
        due += [
            writing.check_of(Draft(task, f"{number} {task.passages[0].text[:80]}", "…"))
            for number, task in enumerate(writing.to_write)
        ]
    calls = writer.to_send(due)
    return Forecast(
        len(calls),
        sum(call.input_tokens + call.output_tokens for call in calls),
        sum(price(call, config.prices) for call in calls) if config.prices else None,
        due[0] if due else None,
    )
