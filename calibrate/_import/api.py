"""`calibrate.import_traces`."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from calibrate._import.collecting import Collector
from calibrate._import.scratch import Scratch
from calibrate._import.tables import feedback_by_id, standing_scores, write_samples, write_scores
from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import all_of, joined, msg, plural, sentences
from calibrate.core.text_files import writing
from calibrate.data.cells import quoted
from calibrate.data.importers.traces import Role
from calibrate.data.options import FilePath, ReadOptions, read_options
from calibrate.data.schema.criterion_search import each_among

_FILES = ("samples.jsonl", "labels.csv", "verdicts.csv")
_FIELDS = ("question", "answer", "contexts")
_TAKEN_FOR = {
    "label": msg("People's labels"),
    "verdict": msg("Judges' verdicts"),
    "feedback": msg("End users' feedback"),
    "unused": msg("Not used"),
}
_NAMES_A_FAULT = re.compile(r"hallucinat|toxic|bias|harmful|幻觉", re.IGNORECASE)


@dataclass(frozen=True)
class Imported:
    samples: Path
    labels: Path | None
    verdicts: Path | None
    items: int
    summary: str
    warnings: tuple[str, ...]
    criteria: tuple[str, ...] = ()
    """The questions that both people and a judge answered, where people answered several."""


def import_traces(
    exports: FilePath | Sequence[FilePath],
    *,
    out: FilePath,
    labels: str | Sequence[str] = (),
    judges: str | Sequence[str] = (),
    feedback: str | Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    records: str | None = None,
) -> Imported:
    """Turn other tools' traces or results into samples, labels and verdicts.

    Args:
        exports: Files of Langfuse, LangSmith, Phoenix, OpenTelemetry, DeepEval, promptfoo,
            Inspect, Ragas or TruLens. Give traces and their scores together, in any order.
        out: The folder for `samples.jsonl`, `labels.csv` and `verdicts.csv`.
        labels: The names of scores that raters gave, where the export does not say who did.
        judges: The same, for judges.
        feedback: The same, for end users.
        columns: Your traces' field for `question`, `answer` or `contexts`, such as
            `{"question": "body.text"}`.
        encoding: The encoding of text files, such as `gbk`. Unset, it is detected.
        sheet: The sheet to read in an xlsx workbook.
        records: Where a JSON file keeps its list of records, such as `page.items`.

    Returns:
        The paths of `samples`, `labels` and `verdicts` (None where there are none), the number
        of `items`, a `summary` of what was taken for what, and any `warnings`.

    Raises:
        InputError: An export cannot be read or has no answer in it, or `out` holds such tables.

    Examples:
        >>> import pandas as pd
        >>> row = {"user_input": "Open today?", "response": "Yes.", "faithfulness": 1.0}
        >>> pd.DataFrame([row]).to_csv("ragas.csv", index=False)
        >>> imported = calibrate.import_traces("ragas.csv", out="imported")
        >>> imported.items, imported.labels, imported.verdicts.name
        (1, None, 'verdicts.csv')
    """
    options = read_options(columns=columns, encoding=encoding, sheet=sheet, records=records)
    if others := [name for name in options.columns if name not in _FIELDS]:
        raise InputError(
            msg(
                "Here --column names only {allowed}, and got {others}.",
                allowed=quoted(_FIELDS),
                others=quoted(others),
            )
        )
    paths = [exports] if isinstance(exports, str | PathLike) else exports
    folder = Path(out).expanduser()
    for name in _FILES:
        if (folder / name).exists():
            raise InputError(
                msg(
                    "{path} exists, and is left as it is. Choose another --out.",
                    path=folder / name,
                )
            )
    asked: dict[Role, str | Sequence[str]] = {
        "label": labels,
        "verdict": judges,
        "feedback": feedback,
    }
    named = {
        name: role
        for role, names in asked.items()
        for name in ([names] if isinstance(names, str) else names)
    }
    with closing(Scratch()) as scratch:
        found = Collector(scratch, options, named)
        for path in paths:
            found.read(Path(path).expanduser())
        found.assemble()
        _check(found)
        return _write(found, folder)


def import_answers(export: Path, options: ReadOptions, samples: Path) -> list[str]:
    """Write only the samples. Returns a warning for each kind of trace that was left out."""
    with closing(Scratch()) as scratch:
        found = Collector(scratch, options, {})
        found.read(export)
        found.assemble()
        _check(found)
        write_samples(scratch, found.columns, feedback_by_id(scratch, Counter()), samples)
        return list(_left_out(found))


def _check(found: Collector) -> None:
    if not found.columns:
        none = msg("Give the export of the traces themselves, together with that of their scores.")
        raise InputError(
            msg(
                "Nothing can be imported. {why}",
                why=sentences(*_left_out(found)) or none,
            )
        )
    known = {name for _, name, _ in found.names}
    for name, role in found.named.items():
        if name not in known:
            raise InputError(
                msg(
                    "No score is named '{name}'. {fix}", name=name, fix=suggest(name, sorted(known))
                )
            )
        if not any(key[:2] == (role, name) for key in found.names):
            raise InputError(
                msg("The export records who gave '{name}', so that cannot be changed.", name=name)
            )


def _write(found: Collector, folder: Path) -> Imported:
    scratch, dropped = found.scratch, Counter[str]()
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".") as drafts:
            samples, labels, verdicts = (Path(drafts, name) for name in _FILES)
            counts = [
                write_samples(scratch, found.columns, feedback_by_id(scratch, dropped), samples),
                write_scores(standing_scores(scratch, "label", dropped), labels),
                write_scores(standing_scores(scratch, "verdict", dropped), verdicts),
            ]
            for draft in Path(drafts).iterdir():
                draft.replace(folder / draft.name)
    lines = [msg("Read from {names}:", names=all_of(found.tools))]
    sizes = (
        plural("{n:,} sample", "{n:,} samples", counts[0]),
        plural("{n:,} label", "{n:,} labels", counts[1]),
        plural("{n:,} verdict", "{n:,} verdicts", counts[2]),
    )
    for name, count, size in zip(_FILES, counts, sizes, strict=True):
        lines += [joined("  ", str(folder / name), msg(": "), size)] * bool(count)
    for role, heading in _TAKEN_FOR.items():
        if names := _names(found, role):
            lines.append(msg("{heading}: {names}.", heading=heading, names=quoted(names, 20)))
    return Imported(
        folder / _FILES[0],
        folder / _FILES[1] if counts[1] else None,
        folder / _FILES[2] if counts[2] else None,
        counts[0],
        joined(*lines, by="\n"),
        (*_left_out(found), *_cautions(found, dropped)),
        _judged_criteria(found),
    )


def _judged_criteria(found: Collector) -> tuple[str, ...]:
    if not (labelled := _names(found, "label"))[1:]:
        return ()
    among = each_among(labelled)[0]
    judged = {each[0].name for name in _names(found, "verdict") if (each := among.judge_in(name))}
    return tuple(name for name in labelled if name in judged)


def _names(found: Collector, role: str) -> list[str]:
    return sorted({name for own, name, _ in found.names if own == role})


def _left_out(found: Collector) -> Iterator[str]:
    for name, count in found.left_out.items():
        yield (
            plural(
                "{n:,} trace left out, with no readable {name}. If it is in a field of your own, "
                "name that with `--column {name}=FIELD`.",
                "{n:,} traces left out, with no readable {name}. If it is in a field of your own, "
                "name that with `--column {name}=FIELD`.",
                count,
                name=name,
            )
        )


def _cautions(found: Collector, dropped: Counter[str]) -> Iterator[str]:
    if count := dropped["unmatched"]:
        yield plural(
            "{n:,} score left out, for being on no imported trace.",
            "{n:,} scores left out, for being on no imported trace.",
            count,
        )
    if count := dropped["replaced"]:
        yield (
            plural(
                "{n:,} score left out, since the trace has another of that name from the same "
                "source. One on the whole trace stands, and then the latest.",
                "{n:,} scores left out, since the trace has another of that name from the same "
                "source. One on the whole trace stands, and then the latest.",
                count,
            )
        )
    if guessed := sorted({n for _, n, sure in found.names if not sure and n not in found.named}):
        yield (
            msg(
                "The export does not show for certain who gave {names}. If one is taken wrongly, "
                "import again with `--label NAME`, `--judge NAME` or `--feedback NAME`.",
                names=quoted(guessed, 20),
            )
        )
    labelled, judges = _names(found, "label"), _names(found, "verdict")
    if labelled[1:]:
        yield (
            msg(
                "The labels answer several questions: {names}. `calibrate certify` decides on "
                "each that a judge is named after. Pair up others under `criteria` in a study, or "
                "choose one with `--rows criterion={first}`.",
                names=quoted(labelled),
                first=labelled[0],
            )
        )
    if faults := [name for name in dict.fromkeys(labelled + judges) if _NAMES_A_FAULT.search(name)]:
        yield (
            msg(
                "{names} may count faults, yet 1, true and yes are read as a pass. Turn them "
                "round with `--label-word` or `--lower-is-better` when you read these tables.",
                names=quoted(faults),
            )
        )
    if labelled:
        yield msg("Labels can certify a judge only if the labelled traces were chosen at random.")
