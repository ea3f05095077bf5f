"""What a rewrite may hold, and when it counts as a gain."""

import numpy as np
import pytest

from benchmarks.improving import claims, judged
from calibrate._improve.gain import ERROR_RATE, alpha_of, measure_gain
from calibrate._improve.guidance import objection, rubric_text
from calibrate._improve.rewriting import guidance_in
from calibrate.core.scales import BINARY
from calibrate.rubrics.rubric import load_rubric

SAMPLES = [
    {
        "contexts": [
            "Parcels leave the Leeds depot within two working days of payment, except in May."
        ]
    },
    {
        "contexts": ["包裹会在付款后两个工作日内从上海仓库发出。"],
        "answer": "Refunds take nine days.",
    },
    {"answer": "Check numbers, names, dates, conditions and negations with care."},
]


@pytest.mark.parametrize(
    ("language", "guidance", "why"),
    [
        ("en", "Check numbers, names, dates, conditions and negations with care.", None),
        ("zh", "时限必须与段落一致，例如工作日不能写成自然日。", None),
        ("en", "Know that parcels LEAVE the Leeds depot, within two working days.", "copied"),
        ("en", "Fail 'refunds take nine days'.", "copied"),
        ("zh", "注意：付款后 两个工作日内，从上海仓库发货的才算对。", "copied"),
        ("zh", "Check the dates.", "language"),
        ("en", "Check the dates. " * 200, "long"),
        ("zh", "请核对日期。" * 120, "long"),
        ("en", "Reply with a score out of ten.", "format"),
        ("en", "Read {answer} twice.", "format"),
        ("en", " ... ", "empty"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_objections(language, guidance, why):
    assert objection(guidance, load_rubric("faithfulness", language), BINARY, SAMPLES) == why


@pytest.mark.parametrize(
    "reply",
    [
        "Be strict.",
        "I put it between <guidance> and </guidance>.\n<guidance>\nBe strict.\n</guidance> Done.",
        "<think>Perhaps <guidance>Be kind.</guidance></think>Here:\n```text\nBe strict.\n```",
        "Causes: none.\n<guidance>Be strict.",
    ],
)
def test_the_guidance_is_found_in_a_reply(reply):
    assert guidance_in(reply) == "Be strict."


def test_only_the_guidance_in_the_judges_language_changes(tmp_path):
    old, path = load_rubric("faithfulness", "zh"), tmp_path / "new.yaml"
    guidance = "第一行：注意\nquestion: 不是键 # 也不是注释"
    path.write_text(rubric_text(old, guidance), encoding="utf-8")
    assert load_rubric(path, "zh").describe() == old.describe() | {"guidance": guidance}
    assert load_rubric(path, "en").describe() == load_rubric("faithfulness").describe()


@pytest.mark.parametrize("catches", [1, 0])
def test_always_saying_pass_is_no_gain_though_agreement_rises(catches):
    place = np.arange(400)
    labels = (place % 10 > 0).astype(int)
    old = np.where(labels, place % 3 > 0, 1 - catches)
    gain = measure_gain(judged(labels, old), judged(labels, np.ones(400, int)), 1)
    assert gain.agreement_after > gain.agreement_before + 0.15
    assert not gain.shown


def test_all_checks_together_stay_within_the_error_rate():
    assert sum(map(alpha_of, range(1, 10_000))) < ERROR_RATE


def test_noise_is_seldom_a_gain_and_a_real_one_is_found():
    assert claims(runs=20, items=50, before=0.8, after=0.8) <= 1
    assert claims(runs=5, items=50, before=0.55, after=0.97) == 5
