"""report.html in Chromium."""

import pytest
from browser import as_phone, browser, hidden_sideways  # noqa: F401
from made_up import write_csv
from selenium.webdriver.support.color import Color
from textmill.modules.report import files, summary
from textmill.modules.report.page import render
from textmill.pipeline import Config, run

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=\"document.title='broken'\">{{7*7}}</td>"
LONG = "balance_not_updated_after_cheque_or_cash_deposit"


@pytest.fixture(scope="module")
def rejected(tmp_path_factory):
    """The second run, with a weaker model, of 77 classes whose texts and names hold markup."""
    folder = tmp_path_factory.mktemp("report")
    rows = [
        {
            "text": f"{MARKUP} topic{n % 77} filler{n}",
            "label": f"<i>{LONG}_{n % 77}",
            "site": MARKUP,
        }
        for n in range(2000)
    ]
    data = {
        "address": str(write_csv(folder / "rows.csv", rows)),
        "label": "label",
        "slices": "site",
    }
    for vocabulary in (200, 50):
        settings = {"vocabulary": vocabulary, "learning_rate": 0.03, "units": 32, "dimension": 16}
        model = {"name": "embedding", "settings": settings, "grid": {"epochs": [2, 20]}}
        found = run(Config(data=data, model=model, workspace=folder / "workspace"))
    return found, folder / "workspace/runs/latest/report.html"


def test_the_report_leads_with_the_verdict_and_has_every_part(browser, rejected):  # noqa: F811
    found, page = rejected
    browser.get(page.as_uri())

    def texts(selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return browser.execute_script(script, selector)

    assert texts("h1") == ["Rejected: nothing was pushed"]
    assert " ".join(texts(".checks .fail + span")) == found["reason"]
    assert texts(".figures b")[0] == f"{found['test']['accuracy']:.1%}"
    assert "Version 1, in service" in texts("#scores table")[0]
    assert sorted(texts("#classes td.name")) == sorted(found["test"]["classes"])
    assert len(texts("#confusion th")) == 2 * len(found["test"]["classes"])
    assert len(texts("#curves polyline.validation")) == len(texts("#trials tr")) - 1 == 2
    assert texts(".slices td.text") == [MARKUP]
    assert texts("#mistakes td.text")[0].startswith(MARKUP)
    assert texts("#flips td.text")
    assert len(texts("#steps tr")) == 12

    assert (texts("img, script, td > i"), browser.title) == ([], "textmill: rejected")
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")


def test_a_phone_can_read_it_all(browser, rejected, tmp_path):  # noqa: F811
    found, details = files.read(rejected[1].parent)
    found["anomalies"] = [{"message": f"Fewer than 10 rows for '{LONG}'."}]
    files.write(tmp_path, found, details)

    def least(selector, measure):
        script = (
            f"return Math.min(...[...document.querySelectorAll(arguments[0])].map(e => {measure}))"
        )
        assert browser.find_elements("css selector", selector)
        return browser.execute_script(script, selector)

    with as_phone(browser):
        browser.get((tmp_path / "report.html").as_uri())
        assert hidden_sideways(browser, "html, header, section, .scroll, .checks b, .number") == []
        assert least(".example", "e.offsetWidth") > 300
        assert least("#confusion [scope=row] span", "e.getBoundingClientRect().height") >= 10
        assert least("#confusion [scope=col] span", "e.getBoundingClientRect().width") >= 10
        assert least(".checks b.warning", "e.clientWidth - e.scrollWidth") == 0
        assert browser.find_element("css selector", ".checks b.warning").text == "WARNING"


@pytest.mark.parametrize(("scheme", "dark"), [("light", False), ("dark", True)])
def test_it_follows_the_colour_scheme(browser, rejected, scheme, dark):  # noqa: F811
    with as_phone(browser, scheme):
        browser.get(rejected[1].as_uri())
        section = browser.find_element("id", "classes")
        ground, ink = (
            Color.from_string(section.value_of_css_property(name)).green
            for name in ("background-color", "color")
        )
    assert (ink - ground if dark else ground - ink) > 150


def test_cut_lists_say_so(browser, rejected):  # noqa: F811
    _, details = files.read(rejected[1].parent)
    browser.get(rejected[1].as_uri())
    assert len(browser.find_elements("css selector", "#mistakes .example")) == 15
    expected = f"The 15 most confident of {details['mistakes']['count']} are shown."
    assert browser.find_element("id", "mistakes").text.endswith(expected)
    assert browser.find_element("css selector", "#classes .mistaken").text.startswith(f"<i>{LONG}")


def test_a_model_without_a_vocabulary_has_a_report(rejected):
    found, details = files.read(rejected[1].parent)
    assert "unknown to the model" in render(found, details)
    del found["training"]["unknown_words"], found["training"]["texts_cut_short"]
    assert "unknown to the model" not in render(found, details)


def test_a_run_that_stopped_has_a_report_too(browser, tmp_path):  # noqa: F811
    files.write(tmp_path, summary.stopped("rows.csv", MARKUP) | {"steps": {}}, None)
    browser.get((tmp_path / "report.html").as_uri())
    assert browser.find_element("css selector", "header").text.endswith(f"Stopped\n{MARKUP}")
