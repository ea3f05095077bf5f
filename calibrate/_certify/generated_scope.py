"""What a result says of its scope when a model wrote the questions that it was tested on."""

import pandas as pd

from calibrate.core.messages import code_of, coded, msg
from calibrate.core.records import Dataset
from calibrate.data.schema.generated import model_written
from calibrate.results.judge import JudgeResult
from calibrate.results.study import StudyResult

_GENERATED = "generated_questions"


def with_generated_scope(result: StudyResult, dataset: Dataset) -> StudyResult:
    """The result, which is unchanged unless some of its test questions are model-written."""
    tested = dataset.labelled_samples
    if "split" in tested:
        tested = tested[tested["split"] == "test"]
    if not (written := int(model_written(tested).sum())):
        return result
    condition = msg(
        "The judge meets generated questions like the tested ones, on the same documents."
    )
    outside = msg(
        "A model wrote {written:,} of the {items:,} test questions, so real users' questions are "
        "outside the certificate's scope. Certify again on real traffic once you have it.",
        written=written,
        items=len(tested),
    )
    note = coded(_GENERATED, outside)

    def narrowed(judge: JudgeResult) -> JudgeResult:
        share = judge.unattended and judge.unattended.model_copy(
            update={"outside_scope": [note, *judge.unattended.outside_scope]}
        )
        return judge.model_copy(
            update={"outside_scope": [note, *judge.outside_scope], "unattended": share}
        )

    judges = {name: narrowed(judge) for name, judge in result.judges.items()}
    conditions = [condition, *result.conditions]
    return result.model_copy(update={"judges": judges, "conditions": conditions})


def real_question_warnings(judge: JudgeResult, samples: pd.DataFrame) -> list[str]:
    """The note on generated questions, if the judge is about to meet some that are not."""
    notes = judge.certificate.outside_scope if judge.certificate else []
    generated = [note for note in notes if code_of(note) == _GENERATED]
    return generated if generated and not model_written(samples).all() else []
