"""The rubrics, as text for a person to read."""

from calibrate.core.scales import BINARY, PAIRWISE, Scale
from calibrate.core.text_files import read_text
from calibrate.judges.config import JudgeConfig
from calibrate.rubrics.prompts import build_prompt
from calibrate.rubrics.rubric import Rubric, built_in_names, load_rubric


def list_rubrics(language: str = "en") -> str:
    """Each built-in rubric with its question and the columns that it needs."""
    rubrics = [load_rubric(name, language) for name in built_in_names()]
    entries = [
        f"{rubric.name}  (needs {', '.join(rubric.columns)})\n"
        f"    {rubric.question(_usual_scale(rubric))}"
        for rubric in rubrics
    ]
    return "\n".join([*entries, "", "Print one with: calibrate rubrics NAME"])


def show_rubric(
    name: str, language: str = "en", scale: str | None = None, *, as_yaml: bool = False
) -> str:
    """A rubric's instructions as a chat model gets them, or else its file."""
    rubric = load_rubric(name, language)
    if as_yaml:
        return read_text(rubric.path).rstrip()
    asked = _usual_scale(rubric) if scale is None else Scale.parse(scale)
    rubric.check_scale(asked)
    config = JudgeConfig(name=rubric.name, model="openai/any", scale=str(asked))
    heading = f"{rubric.name}, {asked}  (needs {', '.join(rubric.columns_for(asked))})"
    return f"{heading}\n\n{build_prompt(rubric, config, {}).system}"


def _usual_scale(rubric: Rubric) -> Scale:
    return PAIRWISE if rubric.pairwise else BINARY
