"""The report in headless Chromium: `make test-browser`."""

import pytest

from tests.report.results import MARKUP, three_decisions

pytestmark = pytest.mark.live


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


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_phone_needs_no_sideways_scrolling_and_sees_the_answer_first(opened, page, language):
    page.set_viewport_size({"width": 375, "height": 667})
    names = [f"claude[scale=binary,reasoning_first=true,repeats={number}]" for number in range(3)]
    opened(three_decisions(names), language=language)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")

    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.locator("h1").bounding_box()["y"] < 200


def test_it_prints_without_its_controls(opened):
    page = opened(three_decisions())
    page.emulate_media(media="print")
    assert not page.locator(".filters").is_visible()
    assert page.pdf().startswith(b"%PDF")


def test_an_old_report_says_that_its_certificate_has_expired(opened, page):
    result = three_decisions()
    assert not opened(result).locator("#expired").is_visible()
    page.clock.set_fixed_time("2100-01-01")
    assert opened(result).locator("#expired").is_visible()
