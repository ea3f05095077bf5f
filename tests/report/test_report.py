import json
import re
import subprocess
import sys
from html import unescape

import pytest
from matplotlib.figure import Figure
from rich.cells import cell_len

import calibrate
from tests.analysis.studies import samples, verdicts, wrong_on_every
from tests.report.results import LABELS, MARKUP, three_decisions, words


@pytest.fixture(scope="module")
def result():
    return three_decisions()


def first_screen(html):
    return words(html[: html.index("<nav")])


def test_the_first_screen_says_who_may_run_on_what_and_until_when(result):
    answer = first_screen(result.to_html())
    assert "good may run unattended" in answer
    assert result.to_dict()["judges"]["good"]["certificate"]["expires_on"] in answer
    assert "240" in answer


def test_with_no_certificate_the_first_screen_says_what_to_do_next():
    close = calibrate.certify(samples(LABELS), verdicts=verdicts(wrong_on_every(LABELS, 13)))
    answer = first_screen(close.to_html())
    assert "No judge may run unattended" in answer
    assert f"{close.to_dict()['judges']['j']['labels_needed']:,} more" in answer


def test_the_page_refers_to_nothing_outside_itself(result):
    html = result.to_html()
    assert not re.findall(r'(?:src|href)="(?!#|data:)|url\((?!#)|@import', html)


def test_a_chinese_report_has_no_english_sentence():
    html = three_decisions(text="私密").to_html(language="zh", text=False)
    assert "good 可以无人值守运行" in first_screen(html)
    assert not re.findall(r"\b(?:[A-Za-z]+ ){3}[a-z]+\b", words(html))


def test_a_copy_for_sharing_quotes_no_sample_and_no_explanation(result, tmp_path, cli):
    result.save(tmp_path)
    assert "PRIVATE reason" in (tmp_path / "report.html").read_text(encoding="utf-8")
    cli("report", tmp_path, "--no-text", "--html", tmp_path / "shared.html")
    cli("compare", tmp_path, "good", "poor", "--no-text", "--html", tmp_path / "compared.html")
    for name in ("shared.html", "compared.html", "result.json"):
        assert "PRIVATE" not in (tmp_path / name).read_text(encoding="utf-8")


def test_users_text_stays_text_on_every_page(tmp_path):
    names = [f"{MARKUP}{number}" for number in range(3)]
    result = three_decisions(names, MARKUP)
    answers = [
        calibrate.check(result, names[0]),
        calibrate.compare(result, *names[:2]),
        calibrate.audit(result, result),
    ]
    for html in (result.to_html(), result._repr_html_(), *(each._repr_html_() for each in answers)):
        assert "<script>window.ran" not in html
        assert '<img src="x"' not in html
        assert MARKUP in unescape(html)
    assert all("<script>" not in each.to_markdown().replace("\\<", "") for each in answers)


def test_with_a_split_no_test_item_is_shown():
    split = ["dev", "test"] * 120
    table = samples(
        LABELS, split=split, question=[f"{part.upper()}-{n}" for n, part in enumerate(split)]
    )
    result = calibrate.certify(table, verdicts=verdicts(wrong_on_every(LABELS, 3)))
    html = result.to_html()
    assert ("DEV-0" in html, "TEST-" in html) == (True, False)
    assert set(result.disagreements()["id"]) == {f"i{row}" for row in range(0, 240, 6)}


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_terminal_fits_80_columns(language, tmp_path, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    names = [
        f"通义千问评判器[scale=binary,reasoning_first={first},rubric=忠实度]" for first in "123"
    ]
    three_decisions(names, out=tmp_path)
    for command in (
        ["report", tmp_path],
        ["compare", tmp_path, *names[:2]],
        ["audit", tmp_path, "--baseline", tmp_path],
    ):
        out = cli(*command, "--language", language).out
        assert max(cell_len(line) for line in out.splitlines() if str(tmp_path) not in line) <= 80
        assert "…" not in out


def test_a_result_gives_frames_and_figures(result):
    assert result.to_frame()["decision"].to_dict() == {
        "good": "certified",
        "close": "inconclusive",
        "poor": "rejected",
    }
    assert len(result.disagreements("poor")) == 80
    assert len(result.slices().query("judge == 'good' and metric == 'agreement'")) == 3
    figures = result.figures()
    assert {
        "agreement",
        "length_bias",
        "topic: good",
        "answer length: good",
        "factor: rubric",
    } <= set(figures)
    assert all(isinstance(figure, Figure) for figure in figures.values())


def test_a_saved_result_opens_the_same_and_a_different_one_is_kept_aside(result, tmp_path):
    result.save(tmp_path)
    result.save(tmp_path)
    assert json.loads((tmp_path / "result.json").read_bytes()) == result.to_dict()
    assert calibrate.Result.load(tmp_path).to_html(language="zh") == result.to_html(language="zh")
    assert not (tmp_path / "earlier").exists()

    three_decisions(policy={"min_agreement": 0.5}, out=tmp_path)
    assert calibrate.Result.load(tmp_path / "earlier" / "001").to_dict() == result.to_dict()


def test_showing_a_sheet_loads_no_heavy_library():
    program = "import sys, calibrate.report.shown; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "calibrate.report.terminal.text" in loaded
    assert not {"jinja2", "matplotlib", "numpy", "pandas"} & set(loaded)
