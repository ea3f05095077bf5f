"""`--no-text`: a report for sharing quotes nothing from the samples, the files or the replies."""

import json

import pytest

import calibrate
from tests.analysis.studies import balanced, samples, verdicts, wrong_on_every
from tests.calling.labs import number_of, perfect, single_samples, write_study
from tests.calling.scripted_server import error, verdict


def recorded(folder, server):
    """Text in every cell beside the ids, and in cells and headings that warnings quote."""
    labels = balanced(40)
    table = samples(
        labels,
        question=["PRIVATE-sliced-question", "PRIVATE-question"] * 20,
        answer=["PRIVATE-answer"] * 40,
        reference="PRIVATE-reference",
        contexts=[["PRIVATE-passage"]] * 40,
        note="PRIVATE-note",
    )
    given = ["PRIVATE-verdict", *wrong_on_every(labels, 3)[1:]]
    details = json.dumps({"parts": [{"text": "PRIVATE-claim", "verdict": "supported"}]})
    rows = verdicts(given, explanation="PRIVATE-explanation", details=details)
    planted = [
        "sliced-question",
        "answer",
        "reference",
        "passage",
        "verdict",
        "explanation",
        "claim",
    ]
    return calibrate.certify(table, verdicts=rows, slices=["question"], out=folder), planted


def called(folder, server):
    """Text in a reply that cannot be read, in a server's error and in an explanation."""

    def script(asked):
        faults = ["PRIVATE-reply", error(400, "PRIVATE-error"), verdict("fail", "PRIVATE-reason")]
        return faults[number_of(asked) - 10] if 10 <= number_of(asked) < 13 else perfect(asked)

    server.script = script
    study = write_study(folder.parent, [server.judge()], single_samples(20))
    return calibrate.run(study, out=folder), ["reply", "error", "reason"]


@pytest.mark.parametrize("study", [recorded, called])
def test_nothing_planted_is_shown_fresh_or_loaded(study, server, tmp_path):
    fresh, planted = study(tmp_path / "result", server)
    whole = (tmp_path / "result" / "report.html").read_text(encoding="utf-8")
    assert [place for place in planted if f"PRIVATE-{place}" not in whole] == []

    shared = fresh.to_html(text=False)
    assert "PRIVATE" not in shared
    assert "this copy leaves them out" in shared
    loaded = calibrate.Result.load(tmp_path / "result")
    assert loaded.to_html(text=False) == shared
    assert "PRIVATE" not in loaded.to_html(language="zh", text=False)


def test_a_translated_warning_about_a_file_is_left_out_too(tmp_path):
    labels = balanced(40)
    table = samples(labels, model="writer")
    fresh = calibrate.certify(table, verdicts=verdicts(labels), out=tmp_path)
    assert any("generator=model" in warning for warning in fresh.to_dict()["warnings"])

    for result in (fresh, calibrate.Result.load(tmp_path)):
        assert "generator=model" not in result.to_html(text=False)


def test_the_warnings_of_the_analysis_stay(tmp_path):
    labels = balanced(40)
    table = samples(labels, question="PRIVATE")
    fresh = calibrate.certify(table, verdicts=verdicts(labels), out=tmp_path)

    for result in (fresh, calibrate.Result.load(tmp_path)):
        assert "40 test items share their question" in result.to_html(text=False)
