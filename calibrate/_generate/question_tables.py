"""Questions that exist already: from an earlier `generate`, from Ragas, or the user's own."""

import re
from collections.abc import Sequence

import pandas as pd

from calibrate._generate.documents import is_text_source
from calibrate._generate.groups import linked
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.packed_lists import unpacked
from calibrate.data.importers.cases import digest
from calibrate.data.options import ReadOptions, TableSource
from calibrate.data.schema.passages import read_passages
from calibrate.data.schema.samples import load_samples, samples_frame, with_other_id

_RAGAS_HOP = re.compile(r"\A<\d+-hop>\s*")


def read_questions(
    sources: Sequence[TableSource], options: ReadOptions, warnings: list[str]
) -> pd.DataFrame:
    """The samples, with the ids and groups that Ragas does not write."""
    table = None if any(map(is_text_source, sources)) else load_samples(sources, options)
    if table is None or "question" not in table:
        raise InputError(
            msg(
                "To write questions from documents, name a chat model or a judge file with "
                "--model. Without it, give a table that has a column 'question'."
            )
        )
    table = with_other_id(table)
    questions = table.filled("question").tolist()
    samples = unpacked(samples_frame(table))
    warnings += table.warnings
    if "id" not in table:
        ids = pd.Series([f"q-{digest(question)}" for question in questions])
        repeat = ids.groupby(ids).cumcount()
        samples["id"] = ids.where(repeat == 0, ids + "-" + (repeat + 1).astype("str"))
    if "source_passages" in samples:
        samples["source_passages"] = samples["source_passages"].map(read_passages)
    if "reference" in samples and samples["reference"].map(len).le(1).all():
        samples["reference"] = samples["reference"].str.get(0)
    if "relevant_contexts" in samples:
        passages = [[_RAGAS_HOP.sub("", t) for t in one] for one in samples["relevant_contexts"]]
        samples["relevant_contexts"] = pd.Series(passages, dtype=object)
        if "group" not in samples:
            shared = [[q, *texts] for q, texts in zip(questions, passages, strict=True)]
            tied = linked([["".join(text.split()) for text in texts] for texts in shared])
            samples["group"] = [f"g-{digest(texts[0])}" for texts in tied]
    return samples
