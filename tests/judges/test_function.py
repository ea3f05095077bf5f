import asyncio
import sys

import pytest

from calibrate.core.errors import InputError
from calibrate.judges import function
from calibrate.judges.interface import CallError
from tests.judges.helpers import SAMPLE, ask, judge_settings


@pytest.fixture
def judge_from(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def build(source, model="python/mine:judge", **settings):
        (tmp_path / "mine.py").write_text(source, encoding="utf-8")
        return function.FunctionJudge(*judge_settings(model=model, folder=tmp_path, **settings))

    return build


@pytest.mark.parametrize(
    ("returned", "scale", "verdict", "score"),
    [
        ("'通过'", "binary", "pass", None),
        ("False", "binary", "fail", None),
        ("numpy.True_", "binary", "pass", None),
        ("numpy.float32(0.25)", "binary", None, 0.25),
        ("4", "1-5", "4", None),
        ("{'score': 0.75}", "1-5", "4", 0.75),
        ("{'verdict': 'fail', 'score': 0.9, 'confidence': 0.5}", "binary", "fail", 0.9),
        ("'B'", "pairwise", "b", None),
        ("0.8", "pairwise", "a", 0.8),
    ],
)
def test_a_label_bool_grade_score_or_mapping_is_read(judge_from, returned, scale, verdict, score):
    judge = judge_from(f"import numpy\ndef judge(sample): return {returned}", scale=scale)
    parsed = ask(judge, SAMPLE)
    assert (parsed.verdict, parsed.score, parsed.failure) == (verdict, score, None)


@pytest.mark.parametrize(
    ("returned", "scale"),
    [
        *((value, "binary") for value in ("None", "float('nan')", "7.5", "4", "object()", "{}")),
        ("{'score': 'high'}", "binary"),
        ("{'verdict': 'pass', 'confidence': 90}", "binary"),
        ("0.8", "1-5"),
        ("True", "1-5"),
    ],
)
def test_anything_else_is_a_failure_that_shows_what_came_back(judge_from, returned, scale):
    parsed = ask(judge_from(f"def judge(sample): return {returned}", scale=scale), SAMPLE)
    assert parsed.failure == "unreadable"
    assert parsed.explanation.startswith("The function returned")


def test_an_async_function_gets_the_sample_without_its_label(judge_from):
    judge = judge_from("async def judge(s): return {'verdict': True, 'explanation': sorted(s)}")
    assert ask(judge, {**SAMPLE, "label": "pass"}).explanation == str(sorted(SAMPLE))


@pytest.mark.parametrize("body", ["1 / 0", "next(iter([]))", "raise SystemExit(1)"])
def test_an_exception_is_a_call_error(judge_from, body):
    with pytest.raises(CallError, match="python/mine:judge raised"):
        ask(judge_from(f"def judge(sample): {body}"), SAMPLE)


def test_plain_functions_run_as_many_at_once_as_the_concurrency(judge_from):
    judge = judge_from(
        "import threading\nall_here = threading.Barrier(40)\n"
        "def judge(sample): return all_here.wait(20) >= 0",
        concurrency=40,
    )

    async def together():
        return await asyncio.gather(*(judge.send([judge.request(SAMPLE)]) for _ in range(40)))

    assert asyncio.run(together()) == [[{"returned": True}]] * 40


def test_an_edit_changes_the_request_and_the_verdict_within_one_process(judge_from):
    before, after = (judge_from(f"def judge(sample): return {value}") for value in "01")
    assert before.request(SAMPLE) != after.request(SAMPLE)
    assert [ask(judge, SAMPLE).verdict for judge in (before, after)] == ["fail", "pass"]


@pytest.mark.parametrize(
    ("source", "model", "message"),
    [
        ("", "python/mine", "python/module:function"),
        ("", "python/absent:judge", "'absent' cannot be imported"),
        ("def judge(:", "python/mine:judge", "SyntaxError"),
        ("def judge(sample): ...", "python/mine:jugde", "Did you mean 'judge'"),
        ("def judge(question, answer): ...", "python/mine:judge", "one argument"),
    ],
)
def test_a_function_that_cannot_be_used_is_refused_before_any_call(
    judge_from, source, model, message
):
    with pytest.raises(InputError, match=message):
        judge_from(source, model)


def test_old_code_is_never_run_under_the_hash_of_an_edited_package(judge_from, tmp_path):
    (tmp_path / "team_checks").mkdir()
    (tmp_path / "team_checks/__init__.py").write_text("def judge(sample): return True")
    assert ask(judge_from("", "python/team_checks:judge"), SAMPLE).verdict == "pass"
    (tmp_path / "team_checks/__init__.py").write_text("def judge(sample): return False")
    with pytest.raises(InputError, match="restart"):
        judge_from("", "python/team_checks:judge")
