"""The pages of `compare` and `audit` in headless Chromium: `make test-browser`."""

import re

import pandas as pd
import pytest

import calibrate
from tests.report.comparisons import NEW, OLD, grid, in_both_orders
from tests.report.results import MARKUP, three_decisions

pytestmark = pytest.mark.live

# What reaches past the screen or its chart, scrolls sideways, or is a word on two lines.
FAULTS = """() => {
  document.querySelectorAll("details").forEach((each) => { each.open = true; });
  const faults = [...document.querySelectorAll("html, .scroll")]
    .filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.tagName);
  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (texts.nextNode()) {
    const node = texts.currentNode;
    if (node.parentElement.closest("thead, script, option")) continue;
    const edge = (node.parentElement.closest("svg") ?? document.body).getBoundingClientRect().right;
    for (const word of node.data.matchAll(/\\w+/g)) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      const boxes = [...range.getClientRects()];
      const lines = new Set(boxes.map((box) => box.top));
      if (lines.size > 1 || boxes.some((box) => box.right > edge + 1)) faults.push(word[0]);
    }
  }
  return faults;
}"""


@pytest.fixture
def opened(page, tmp_path):
    def open_page(answer, **options):
        answer.save_html(tmp_path / "page.html", **options)
        page.goto((tmp_path / "page.html").as_uri())
        return page

    return open_page


@pytest.fixture(scope="module")
def comparison():
    return calibrate.compare(in_both_orders((OLD, NEW)), OLD, NEW)


@pytest.fixture(scope="module")
def answers(comparison):
    logs = pd.DataFrame({"id": range(400), "old": ["fail"] * 80 + ["pass"] * 320, "new": "pass"})
    logs = logs.assign(question="怎么退货？", answer="七天内。", topic=["billing", "退货"] * 200)
    queue = calibrate.label_queue(logs, judge=["old", "new"], size=30, between=("old", "new"))
    labels = pd.DataFrame({"id": queue.ids[:30], "label": ["pass"] * 26 + ["fail"] * 4})
    between = calibrate.certify(logs, labels, judge=["old", "new"], queue=queue, slices=["topic"])
    models = ("anthropic/claude-sonnet-4-5-20250929", "openai/gpt-6-luna")
    steps = {
        (model, "faithfulness_strict", first): step
        for model, step in zip(models, (5, 50), strict=True)
        for first in (True, False)
    }
    names = [OLD, NEW, "third"]
    earlier, now = three_decisions(names), three_decisions(names[::-1])
    return [
        comparison,
        calibrate.compare(between, "old", "new"),
        calibrate.compare(grid(steps)),
        calibrate.audit(now, earlier),
        calibrate.check(earlier, OLD),
    ]


def listed(page):
    return page.locator(".item:visible .id").all_inner_texts()


def test_items_are_folded_and_filter_by_change_label_and_slice(opened, comparison):
    page = opened(comparison)
    assert (len(listed(page)), page.locator(".item[open]").count()) == (15, 0)
    page.select_option("[name=change]", label="Partly fixed (6)")
    page.select_option("[name=slice]", label="topic=billing and fees (20)")
    page.select_option("[name=label]", label="A (15)")
    assert listed(page) == ["p22", "p42"]
    page.locator(".item:visible summary").first.click()
    calls = page.locator(".item[open] .gate").all_inner_texts()
    assert calls == ["✗ said B", "✗ said B", "✓ said A", "✗ said B"]


def test_labels_chosen_where_two_judges_differ_filter_by_slice_too(opened, answers):
    page = opened(answers[1])
    page.select_option("[name=slice]", index=2)
    assert {int(each) % 2 for each in listed(page)} == {1}


def test_search_reads_samples_and_explanations_and_no_captions(opened, comparison):
    page = opened(comparison)
    page.fill("[type=search]", "退货 1-ba-13.")
    assert listed(page) == ["p13"]
    assert "1-ba-13." in page.locator(".item:visible mark").all_text_contents()
    for caption in ("claude", "Broken", "shown first"):
        page.fill("[type=search]", caption)
        assert listed(page) == []


def test_after_back_the_filters_and_the_list_agree(opened, comparison, tmp_path):
    page = opened(comparison)
    page.select_option("[name=change]", "broken")
    page.fill("[type=search]", "退货")
    (tmp_path / "other.html").write_text("elsewhere", encoding="utf-8")
    page.goto((tmp_path / "other.html").as_uri())
    page.go_back()
    assert page.input_value("[name=change]") == "broken"
    assert (page.input_value("[type=search]"), listed(page)) == ("退货", ["p3", "p13"])


@pytest.mark.parametrize("language", ["en", "zh"])
def test_nothing_is_cut_off_or_broken_on_a_phone(opened, page, answers, language):
    page.set_viewport_size({"width": 390, "height": 800})
    for answer in answers:
        assert opened(answer, language=language).evaluate(FAULTS) == [], page.title()
        assert not re.findall(r"`|[一-鿿][A-Za-z0-9]|[A-Za-z0-9][一-鿿]", page.inner_text("main"))


def test_it_loads_nothing_and_runs_none_of_the_users_text(opened, page):
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    names = [f"{MARKUP}{number}" for number in range(3)]
    opened(calibrate.compare(three_decisions(names, MARKUP), *names[:2]))
    page.fill("[type=search]", "<img")
    assert listed(page)
    assert (requests, errors, page.evaluate("window.ran")) == ([page.url], [], None)
