"""The scorecard's page in headless Chromium: `make test-browser`."""

import pandas as pd
import pytest

import calibrate
from tests.calling.labs import write_study

pytestmark = pytest.mark.live

# Each element that is clipped or lies off the screen, and each word that spans two lines.
FAULTS = """() => {
    const faults = [], width = document.documentElement.clientWidth;
    for (const each of document.querySelectorAll("main *")) {
        const clipped = each.clientWidth && each.scrollWidth > each.clientWidth + 2;
        if (clipped || each.getBoundingClientRect().right > width) faults.push(each.outerHTML);
    }
    const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    const words = /(?<!\\w)[-+]?\\d[\\d.]*%?|[A-Za-z]{2,}/g;
    while (texts.nextNode()) {
        for (const word of texts.currentNode.data.matchAll(words)) {
            const range = document.createRange();
            range.setStart(texts.currentNode, word.index);
            range.setEnd(texts.currentNode, word.index + word[0].length);
            const lines = new Set([...range.getClientRects()].map(box => Math.round(box.top)));
            if (lines.size > 1) faults.push(word[0]);
        }
    }
    return faults;
}"""


def says_so(sample):
    verdict = "fail" if "never" in sample["answer"] else "pass"
    return {"verdict": verdict, "explanation": "Internationalisation is unsubstantiated. " * 5}


def answers(wrong):
    return pd.DataFrame(
        {
            "id": f"q{n}",
            "question": f"Does configuration {n} support internationalisation? 是否支持国际化？",
            "contexts": [f"Release {wrong} supports it."],
            "answer": "It never does." if n < wrong else "It does.",
            "department": "telecommunications" if n % 2 else "客户服务部",
        }
        for n in range(60)
    )


@pytest.fixture(scope="module")
def card(tmp_path_factory):
    folder = tmp_path_factory.mktemp("card")
    criteria = {
        "faithfulness": {"rubric": "faithfulness"},
        "相关性": {"rubric": "answer-relevance"},
    }
    judge = {"name": "j", "model": f"python/{__name__}:says_so"}
    return calibrate.scorecard(
        {"production": answers(3), "experimental-reranker": answers(33), "新版": answers(0)},
        study=write_study(folder, [judge], answers(3).to_dict("records"), criteria=criteria),
        labels={"production": answers(3)[["id"]].assign(faithfulness="pass")},
        slices="department",
        max_drop=0.1,
        out=folder / "card",
    )


@pytest.mark.parametrize("language", ["en", "zh"])
def test_nothing_is_cut_off_or_broken_within_a_word(card, page, tmp_path, language):
    card.save_html(tmp_path / "card.html", language=language)
    page.goto((tmp_path / "card.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.locator(".item:visible").count() == 66
    for width in (390, 700, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(FAULTS) == [], width
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator("h1").bounding_box()["y"] < 200
