"""The report in headless Chromium: `make test-browser`. Screenshots stay in pytest's folder."""

import re
from datetime import date, timedelta
from pathlib import Path

import pytest

import calibrate
from tests.report import labs
from tests.report.results import MARKUP, three_decisions

pytestmark = pytest.mark.live


PHONE_FAULTS = (Path(__file__).parent / "phone.js").read_text(encoding="utf-8")
PAGES = {
    "slices_costs_dev": lambda server: calibrate.run(labs.asked_study(server), out="reports/all"),
    "none_certified": lambda server: calibrate.run(
        labs.asked_study(server, ("wobbly", "careless")), out="reports/none"
    ),
    "dev_only": lambda server: calibrate.run(labs.asked_study(server), split="dev"),
    "queue": lambda _: calibrate.run(labs.queued_study(), out="reports/queued"),
    "waiting": lambda _: calibrate.run(labs.queued_study(labelled=False)),
    "overview": lambda _: labs.two_criteria(out="reports/support"),
    "probe": lambda _: labs.held_by_a_probe(),
}


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def opened(page, tmp_path):
    def open_report(result, **options):
        result.save_html(tmp_path / "report.html", **options)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    return open_report


def test_it_loads_nothing_raises_nothing_and_runs_none_of_the_users_text(opened, page):
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))

    opened(three_decisions([f"{MARKUP}{number}" for number in range(3)], MARKUP))
    page.locator(".item summary").first.click()

    assert (requests, errors, page.evaluate("window.ran")) == ([page.url], [], None)
    assert f"{MARKUP} reason" in page.locator(".item").first.inner_text()


def test_disagreements_filter_by_judge_kind_and_words(opened):
    page = opened(three_decisions())
    shown = page.locator(".item:visible")
    assert shown.count() == 15
    page.click(".more")
    assert shown.count() == 65

    page.select_option("[name=judge]", label="good (3)")
    assert shown.count() == 3
    page.select_option("[name=kind]", label="Failed a good answer")
    assert shown.count() == 2
    page.fill("[type=search]", "Question 119")
    assert shown.count() == 1


def test_search_reads_what_is_shown_by_all_the_words_and_marks_them(opened, server):
    page = opened(PAGES["slices_costs_dev"](server))
    shown, count = page.locator(".item:visible"), page.locator(".count")

    def found(words):
        page.fill("[type=search]", words)
        return shown.count()

    assert count.bounding_box()["y"] < shown.first.bounding_box()["y"]
    assert [found(words) for words in ("Passages", "judges differ", "sonnet", ".*", "(")] == [0] * 5
    assert found("refund  chatgpt") == 1
    assert count.inner_text() == "Items that match: 1 of 32."
    shown.locator("summary").click()
    assert shown.locator("dd mark").all_inner_texts() == ["ChatGPT", "refund"]
    page.locator(".list").screenshot(path="search.png")

    assert found("chatgpt careless") == 1  # In that judge's explanation.
    page.select_option("[name=judge]", label="wobbly (8)")
    assert shown.count() == 0
    assert (found(""), page.locator("mark:visible").count()) == (8, 0)


@pytest.mark.parametrize("kind", ["slices_costs_dev", "queue"])
def test_after_back_the_filters_and_the_list_are_as_they_were_left(opened, server, tmp_path, kind):
    page = opened(PAGES[kind](server))
    page.select_option("[name=judge]", "1")
    page.fill("[type=search]", "0")
    page.locator(".item:visible summary").first.click()
    page.click("nav a[href='#method']")
    left = page.locator(".list").inner_text()
    assert "Items that match" in left
    (tmp_path / "other.html").write_text("<p>Elsewhere")

    page.goto((tmp_path / "other.html").as_uri())
    page.go_back()

    assert (page.input_value("[name=judge]"), page.input_value("[type=search]")) == ("1", "0")
    assert page.locator(".list").inner_text() == left


def test_show_more_keeps_the_keyboards_place(opened):
    page = opened(three_decisions())
    for first_new in (15, 65):  # The second press leaves no more to show, so the button goes.
        page.press(".more", "Enter")
        summary = page.locator(".item:visible summary").nth(first_new)
        assert summary.evaluate("node => node === document.activeElement")
    assert not page.locator(".more").is_visible()


def test_a_link_opens_its_judge_and_a_judge_leads_to_its_disagreements(opened):
    page = opened(three_decisions())
    link = page.locator(".standings a", has_text="poor")
    assert link.evaluate("node => getComputedStyle(node).textDecorationLine") == "underline"
    link.click()
    page.click("#judge-2 .next a")
    assert page.locator(".count").inner_text().startswith("Items that match: 80 of")

    pasted = page.url.partition("#")[0] + "#judge-1"
    page.goto("about:blank")
    page.goto(pasted)
    assert page.locator("#judge-1 .next").is_visible()


@pytest.mark.parametrize("kind", PAGES)
def test_on_a_phone_nothing_is_cut_off_or_broken_in_either_language(opened, page, server, kind):
    result = PAGES[kind](server)
    for language in ("en", "zh"):
        page.set_viewport_size({"width": 1280, "height": 900})
        opened(result, language=language).screenshot(path=f"wide-{language}.png", full_page=True)
        page.set_viewport_size({"width": 390, "height": 800})
        page.screenshot(path=f"phone-{language}.png", full_page=True)
        assert page.locator("h1:visible").bounding_box()["y"] < 200
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate(PHONE_FAULTS) == []
        assert "`" not in page.inner_text("main")
    sentences = "\n".join(page.locator("p:visible, li:visible, h1:visible").all_inner_texts())
    spacing = r".?(?:[一-鿿][A-Za-z0-9]|[A-Za-z0-9%][一-鿿]|[。，；：] | [。，；：]).{0,9}"
    assert re.findall(spacing, sentences) == []


def test_the_check_for_phones_finds_what_it_looks_for(page):
    page.set_content(
        '<main style="width: 40px"><p style="overflow-wrap: anywhere">faithfulness</p>'
        '<div class="scroll" style="overflow: auto">completeness</div></main>'
    )
    faults = [fault.partition(":")[0] for fault in page.evaluate(PHONE_FAULTS)]
    assert faults == ["scrolls", "broken", "cut off"]


def test_it_prints_without_its_controls_and_says_that_the_list_is_filtered(opened):
    page = opened(three_decisions())
    page.select_option("[name=judge]", label="good (3)")
    page.fill("[type=search]", "119")
    assert not page.locator(".filtered").is_visible()
    page.emulate_media(media="print")
    assert not page.locator(".filters").is_visible()
    said = "This list is filtered. Judge: good (3). Search: 119."
    assert page.locator(".filtered:visible").inner_text() == said
    assert page.pdf().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("kind", "before", "after"),
    [
        ("slices_costs_dev", "steady may run unattended", "Expired: no judge may run unattended"),
        ("overview", "1 of 2 criteria can be judged", "0 of 2 criteria can be judged"),
    ],
)
def test_a_page_opened_after_expiry_has_nothing_green(opened, page, server, kind, before, after):
    result, ends = PAGES[kind](server), date.today() + timedelta(days=90)
    page.clock.set_fixed_time(f"{ends - timedelta(days=1)}T12:00:00")
    assert before in opened(result).inner_text("h1:visible")

    page.clock.set_fixed_time(f"{ends}T12:00:00")
    page.reload()
    page.screenshot(path="expired.png", full_page=True)
    assert after in page.inner_text("h1:visible")
    assert page.locator(".good:visible, .certified:visible").count() == 0
    assert page.locator(".badge.expired:visible").count()
    assert "calibrate check" not in page.inner_text("main")
