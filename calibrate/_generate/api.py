"""`generate`: a test set for a team that has no traffic yet."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from calibrate._generate import result
from calibrate._generate.answers import RagSystem, to_ask, with_answers
from calibrate._generate.corpus import Corpus
from calibrate._generate.documents import read_documents
from calibrate._generate.groups import group_warnings
from calibrate._generate.model import forecast, model_config
from calibrate._generate.question_tables import read_questions
from calibrate._generate.result import Generated
from calibrate._generate.writing import Dropped, Writing
from calibrate.core import text_files
from calibrate.core.errors import InputError, StoppedError
from calibrate.core.messages import joined, msg
from calibrate.data.formats.write import write_table
from calibrate.data.options import FilePath, RowFilter, TableSource, read_options
from calibrate.data.schema.generated import SYSTEM_ERROR
from calibrate.data.sources import listed_sources
from calibrate.judges.config import JudgeConfig
from calibrate.runner.free_text import Writer
from calibrate.runner.run_state import ProgressCallback, RunOptions
from calibrate.runner.store import STORE_NAME, Store, lock_path

_USUAL_COUNT = 100


def generate(
    documents: "TableSource | Sequence[TableSource]",
    *,
    out: FilePath,
    model: FilePath | Mapping[str, Any] | None = None,
    count: int | None = None,
    system: str | Callable[[str], Any] | None = None,
    seed: int = 0,
    dry_run: bool = False,
    budget: float | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    rows: RowFilter | None = None,
    records: str | None = None,
    progress: ProgressCallback | None = None,
) -> Generated:
    """Have a chat model write questions from documents, and your RAG system answer them.

    Args:
        documents: Text and Markdown files, folders of them, or tables of passages. Without
            `model`, a table of questions, such as an earlier output or a Ragas test set.
        out: A new .jsonl, .csv, .xlsx or .parquet file. The model's replies are stored beside it.
        model: A chat model such as `openai/gpt-6-luna`, a judge file, or that file's settings.
        count: How many questions to write. Unset, 100.
        system: A function, plain or async, or its name as `module:function`. It takes a question
            and returns `{"answer": ..., "contexts": [...]}`, that pair, or the answer alone.
        seed: The same seed chooses the same passages.
        dry_run: Count and price the calls, and neither make them nor write a file.
        budget: The most to spend on the model, in the currency of its prices.
        columns: Our name for a column, and yours. In a table of passages, `contexts` is the
            text and `group` the document.
        encoding: The encoding of text files, such as `gbk`. Unset, it is detected.
        sheet: The sheet to read in an xlsx workbook.
        rows: Read only the rows with these values, such as `{"product": "cloud"}`.
        records: Where a JSON file keeps its list of records, such as `data.chunks`.
        progress: Called as replies arrive, with how many of the round's are done.

    Returns:
        The `samples` as written, the tries that were `dropped` with their reasons, how many
        questions are `unanswered`, a `summary` and `warnings`. A dry run has a `forecast`.

    Raises:
        InputError: An input cannot be read, `out` exists, or no question passed the checks.
        StoppedError: The budget ran out or the server failed. The same call resumes.

    Examples:
        >>> import pandas as pd
        >>> passages = pd.DataFrame({"text": ["Refunds reach your card in five working days."]})
        >>> calibrate.generate(
        ...     passages, model="openai/gpt-6-luna", count=1, out="q.jsonl", dry_run=True
        ... ).forecast.calls
        2
        >>> def my_rag(question):
        ...     return {"answer": "Five days.", "contexts": list(passages["text"])}
        >>> questions = pd.DataFrame({"question": ["How long do refunds take?"]})
        >>> calibrate.generate(questions, system=my_rag, out="v1.jsonl").samples["answer"][0]
        'Five days.'
    """
    path, sources = Path(out).expanduser(), listed_sources(documents)
    run = RunOptions(budget=budget, progress=progress)
    run.check()
    _check_out(path)
    if count is not None and (count < 1 or model is None):
        raise InputError(msg("--count is how many questions --model writes: one or more."))
    options = read_options(
        columns=columns, encoding=encoding, sheet=sheet, rows=rows, records=records
    )
    config = None if model is None else model_config(model, budget)
    rag = None if system is None else RagSystem(system)
    warnings: list[str] = []
    if config is None:
        samples = read_questions(sources, options, warnings)
        made = Generated(samples, pd.DataFrame(columns=Dropped._fields), (), ())
    else:
        corpus = Corpus(read_documents(sources, options, warnings), seed)
        writing = Writing(corpus, count or _USUAL_COUNT)
        made = _written(writing, config, path.parent / STORE_NAME, run, dry_run)
    warnings += made.warnings
    if "group" in made.samples:
        warnings += group_warnings(made.samples["group"])
    if dry_run:
        if rag:
            asked = (count or _USUAL_COUNT) if config else int(to_ask(made.samples, rag).sum())
            line = msg("Questions that the RAG system would be asked: {asked:,}.", asked=asked)
            made = replace(made, summary=(*made.summary, line))
        return replace(made, warnings=tuple(warnings))
    samples = _save(made.samples, rag, path, RunOptions(progress=progress), warnings)
    line = msg("Questions written to {path}: {questions:,}.", path=path, questions=len(samples))
    return replace(
        made,
        samples=samples,
        summary=(*made.summary, line),
        warnings=tuple(warnings),
        unanswered=int(samples[SYSTEM_ERROR].count()) if SYSTEM_ERROR in samples else 0,
    )


def _check_out(path: Path) -> None:
    if path.exists():
        raise InputError(
            msg("{path} already exists. Name a new file, so that nothing is lost.", path=path)
        )
    if path.suffix.lower() not in (".jsonl", ".csv", ".xlsx", ".parquet"):
        raise InputError(msg("{path}: name the file .jsonl, .csv, .xlsx or .parquet.", path=path))


def _opened(path: Path) -> Store:
    with text_files.writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    return Store(path)


def _written(
    writing: Writing, config: JudgeConfig, store_path: Path, run: RunOptions, dry_run: bool
) -> Generated:
    summary = list(result.about_corpus(writing))
    with (
        Store(None) if dry_run and not store_path.exists() else _opened(store_path) as store,
        Writer(config, store, run) as writer,
    ):
        if dry_run:
            due = forecast(writing, writer, config)
            summary += result.about_forecast(writing, due)
            return Generated(pd.DataFrame(), pd.DataFrame(), (*summary,), (), forecast=due)
        writing.run(writer.write)
    summary += result.about_kept(writing)
    warnings = tuple(result.shortfall(writing))
    if not writing.kept:
        none = msg("No question could be kept, so no file was written.")
        if all(one.reason == "error" for one in writing.dropped):
            raise StoppedError(joined(none, *summary, by="\n"))
        raise InputError(joined(none, *summary, *warnings, by="\n"))
    dropped = pd.DataFrame(writing.dropped, columns=Dropped._fields)
    return Generated(writing.samples(config.model), dropped, (*summary,), warnings)


def _save(
    samples: pd.DataFrame, rag: RagSystem | None, path: Path, run: RunOptions, warnings: list[str]
) -> pd.DataFrame:
    """The system's answers are stored only until their file is written.

    A system changes with its index and settings, so a later run must not find them.
    """
    pending = path.with_name(f".{path.name}-answers.sqlite")
    if rag:
        with _opened(pending) as store:
            samples = with_answers(samples, rag, store, run, warnings)
    _check_out(path)
    write_table(samples, path)
    for leftover in (pending, lock_path(pending, "schema")):
        leftover.unlink(missing_ok=True)
    return samples
