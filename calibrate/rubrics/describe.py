"""The rubrics, as text for a person to read."""

from os import PathLike

from calibrate.core.messages import Message, joined, listed, msg
from calibrate.core.scales import Scale
from calibrate.core.text_files import read_text
from calibrate.rubrics.prompts import instructions_and_schema
from calibrate.rubrics.rubric import built_in_names, load_rubric


def describe_rubric(
    name: str | PathLike[str] | None = None,
    *,
    language: str = "en",
    scale: str | None = None,
    as_yaml: bool = False,
) -> str:
    """A rubric's instructions as a chat model gets them, or the list of built-in rubrics.

    Args:
        name: A built-in rubric, or the path of a YAML file. Leave it out for the list.
        language: The language of the rubric's text, `en` or `zh`.
        scale: `binary`, `pairwise`, or grades such as `1-5`. Unset, the rubric's usual scale.
        as_yaml: Give the rubric's file instead, to start a rubric of your own from.

    Returns:
        The text that `calibrate rubrics` prints.

    Raises:
        InputError: There is no such rubric or language, or the rubric does not fit the scale.

    Examples:
        >>> print(calibrate.describe_rubric("faithfulness", scale="1-5").splitlines()[0])
        faithfulness, 1-5  (needs contexts, answer)
    """
    if name is None:
        entries = [
            joined(_heading(each.name, each.columns), each.question(each.usual_scale), by="\n    ")
            for each in (load_rubric(built_in, language) for built_in in built_in_names())
        ]
        return joined(*entries, "", msg("Print one with: calibrate rubrics NAME"), by="\n")
    rubric = load_rubric(name, language)
    if as_yaml:
        return read_text(rubric.path).rstrip()
    asked = rubric.usual_scale if scale is None else Scale.parse(scale)
    rubric.check_scale(asked)
    heading = _heading(f"{rubric.name}, {asked}", rubric.columns_for(asked))
    return joined(heading, instructions_and_schema(rubric, asked)[0], by="\n\n")


def _heading(name: str, columns: tuple[str, ...]) -> Message:
    return msg("{name}  (needs {columns})", name=name, columns=listed(columns))
