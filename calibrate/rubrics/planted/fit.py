"""Whether a kind of fault ought to fail an answer under a rubric."""

from calibrate.core.messages import Message, msg
from calibrate.rubrics.rubric import Rubric


def source_of(rubric: Rubric) -> str | None:
    """The column to which the rubric holds an answer."""
    shown = rubric.file.shown_columns
    return next((name for name in ("contexts", "reference") if name in shown), None)


def why_unfit(kind: str, rubric: Rubric) -> Message | None:
    source = source_of(rubric)
    if source is None or "answer" not in rubric.file.shown_columns:
        return msg(
            "the rubric '{rubric}' does not hold an answer to passages or a reference",
            rubric=rubric.name,
        )
    needs_passages = kind in ("addition", "passages") and source != "contexts"
    if needs_passages or kind in rubric.file.unfit_probes:
        return msg(
            "under the rubric '{rubric}', an answer with that damage may still deserve a pass",
            rubric=rubric.name,
        )
    return None
