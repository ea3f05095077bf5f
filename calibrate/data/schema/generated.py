"""The mark of samples whose questions a model wrote. Reading a table never adds or removes it."""

import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import msg, plural
from calibrate.data.cells import Mask, trimmed
from calibrate.data.column_names import column_key

QUESTION_BY_MODEL = "question_by_model"
"""The column that names the model which wrote the question. A person's question has a blank."""
RAGAS_SYNTHESIZER = "synthesizer_name"
SYSTEM_ERROR = "system_error"
"""The column that says why the user's system gave no answer."""

_MARKS = frozenset(map(column_key, [QUESTION_BY_MODEL, RAGAS_SYNTHESIZER]))
_FIX = msg(
    "Have your RAG system answer with "
    "`calibrate generate FILE --system MODULE:FUNCTION --out NEW_FILE`."
)


def model_written(samples: pd.DataFrame) -> Mask:
    """For each sample, whether it is marked by `generate` or by Ragas."""
    marks = [name for name in samples.columns if column_key(str(name)) in _MARKS]
    filled = pd.DataFrame({name: trimmed(samples[name]).notna() for name in marks}, samples.index)
    return filled.any(axis=1).to_numpy(bool)


def refuse_unanswered(samples: pd.DataFrame) -> None:
    """Say how to get the answers, where generated questions are still waiting for them."""
    # In a spreadsheet, a call that failed would pass for an empty answer.
    if SYSTEM_ERROR in samples:
        answers = trimmed(samples.reindex(columns=["answer"])["answer"])
        if (failed := trimmed(samples[SYSTEM_ERROR]).notna() & answers.isna()).any():
            raise InputError(
                plural(
                    "The item '{first}' has no answer, because the system failed on it. {fix}",
                    "{n:,} items have no answer, because the system failed on them; the first is "
                    "'{first}'. {fix}",
                    int(failed.sum()),
                    first=samples["id"][failed].iloc[0],
                    fix=_FIX,
                )
            )
    if {"answer", "answer_a", "contexts"}.isdisjoint(samples) and model_written(samples).any():
        raise no_answers_yet()


def no_answers_yet() -> InputError:
    return InputError(msg("These generated questions have no answers yet. {fix}", fix=_FIX))
