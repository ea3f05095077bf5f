"""Large files are handled in parts, with the same result; running out of memory is said plainly."""

import ast
import errno
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import calibrate
from calibrate.core import fingerprints
from calibrate.data.formats import grid, json_files, parquet_files
from calibrate.data.formats.write import write_table
from calibrate.data.schema import samples
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.passages import read_passages
from calibrate.data.schema.samples import read_samples
from calibrate.runner.verdict_frames import rows_of

ROWS = [
    {"id": f"s{n}", "answer": "对]}, {", "contexts": [f"第{n}段’", "b"][: n % 3], "label": "pass"}
    for n in range(7)
]


@pytest.fixture
def small_parts(monkeypatch):
    for module in (grid, parquet_files, samples):
        monkeypatch.setattr(module, "_ROWS_AT_ONCE", 2)
    monkeypatch.setattr(grid, "_BLOCK_BYTES", 1)
    monkeypatch.setattr(json_files, "_CHARACTERS_AT_ONCE", 9)
    monkeypatch.setattr(fingerprints, "_BYTES_AT_ONCE", 20)


@pytest.mark.parametrize("kind", ["csv", "jsonl", "json", "parquet"])
def test_a_file_read_in_parts_is_whole(kind, small_parts, tmp_path):
    path = tmp_path / f"samples.{kind}"
    if kind == "json":
        path.write_text(json.dumps(ROWS, indent=1), encoding="utf-8")
    else:
        write_table(pd.DataFrame(ROWS), path)
    assert read_samples(path).to_dict("records") == ROWS


def test_a_fault_in_a_later_part_is_named_by_its_place(small_parts, saved):
    top = "id,answer\n" + "".join(f"{n},a\n" for n in range(5))
    with pytest.raises(calibrate.InputError, match="row 7: more cells"):
        read_samples(saved(top + "5,a,b\n"))
    assert "first row 7" in read_samples(saved(top + "5\n")).attrs["warnings"][0]
    with pytest.raises(calibrate.InputError, match="line 3: not valid JSON"):
        read_samples(saved('[{"id": 1},\n{"id": 2},\n{"id": }]', "samples.json"))


def test_samples_saved_in_parts_come_back_with_their_attrs(small_parts, tmp_path):
    frame = read_samples(pd.DataFrame(ROWS).drop(columns="id"))
    parquet_files.write_samples_parquet(frame, tmp_path / "samples.parquet")
    back = pd.read_parquet(tmp_path / "samples.parquet")
    assert back.assign(contexts=back["contexts"].map(list)).equals(frame)
    assert back.attrs["numbered"]


def test_hashing_in_parts_gives_the_hashes_of_the_whole(small_parts):
    frame = read_samples(pd.DataFrame(ROWS))
    frame.loc[:3, "contexts"] = None
    whole = frame.assign(contexts=frame["contexts"].map("\x1f".join, na_action="ignore"))
    expected = pd.util.hash_pandas_object(whole, index=False)
    assert fingerprints.row_hashes(frame).tolist() == expected.tolist()


def test_packed_passages_keep_their_fingerprint():
    packed, plain = read_dataset(pd.DataFrame(ROWS)).samples, pd.DataFrame(ROWS)
    assert fingerprints.fingerprint(packed) == fingerprints.fingerprint(plain)


def test_users_and_their_functions_get_plain_lists(saved):
    rows = [
        {"id": f"s{n}", "contexts": [f"{n}’", "🙂"], "label": label, "a": "pass", "b": label}
        for n, label in enumerate(["pass", "fail"] * 20)
    ]
    path = saved(
        "\n".join(map(json.dumps, [*rows, rows[0] | {"id": "new", "label": None}])), "s.jsonl"
    )
    result = calibrate.certify(path, judge=["a", "b"])
    expected = {row["id"]: row["contexts"] for row in rows} | {"new": rows[0]["contexts"]}
    for table in (
        calibrate.split(path),
        calibrate.labels_next(path, count=1).samples,
        result.disagreements("a"),
        calibrate.compare(result, "a", "b").fixed,
        pd.DataFrame(rows_of(read_dataset(path).samples)),
    ):
        assert len(table)
        assert table["contexts"].tolist() == [expected[item] for item in table["id"]]


def failing(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.parametrize(
    "fail",
    [
        failing(MemoryError("a secret sample")),
        failing(pa.ArrowMemoryError("a secret sample")),
        failing(pa.ArrowException("Failed to launch worker thread: a secret sample")),
        failing(pa.ArrowException("Unknown error: Wrapping a secret sample failed")),
        failing(OSError(errno.ENOMEM, "a secret sample")),
        failing(ExceptionGroup("calls", [MemoryError("a secret sample")])),
        lambda *_, **__: np.empty(2**60, np.uint8),
    ],
)
def test_running_out_of_memory_is_a_plain_error(fail, cli, saved, monkeypatch):
    monkeypatch.setattr(pq, "ParquetFile", fail)
    outcome = cli("certify", saved("", "samples.parquet"), "--judge", "gpt")
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.startswith("Error: Out of memory")
    assert "secret" not in outcome.err


def test_a_crash_is_never_taken_for_a_refused_certificate(cli, monkeypatch):
    monkeypatch.setattr(calibrate, "certify", failing(KeyError("a bug")))
    outcome = cli("certify", "samples.csv")
    assert (outcome.status, "KeyError: 'a bug'" in outcome.err) == (2, True)


def test_want_of_memory_never_turns_a_list_into_one_passage(monkeypatch):
    too_deep = "['a', " + "-" * 10_000 + "1]"
    assert read_passages(too_deep) == [too_deep]
    monkeypatch.setattr(ast, "literal_eval", failing(MemoryError()))
    with pytest.raises(MemoryError):
        read_passages("['a', 'b']")
