"""report.html in Chromium."""

import pytest
from browser import browser  # noqa: F401
from made_up import write_csv
from textmill.modules.report import files, summary
from textmill.pipeline import Config, run

MARKUP = "<img src=x onerror=\"document.title='broken'\">{{7*7}}</td>"


@pytest.fixture(scope="module")
def rejected(tmp_path_factory):
    """The second run, with a weaker model, of 77 classes whose texts and names hold markup."""
    folder = tmp_path_factory.mktemp("report")
    rows = [
        {"text": f"{MARKUP} topic{n % 77} filler{n}", "label": f"<i>{n % 77}", "site": MARKUP}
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
    assert texts(".checks li span")[0] == found["reason"]
    assert texts(".figures b")[0] == f"{found['test']['accuracy']:.1%}"
    assert "Version 1, in service" in texts("#scores table")[0]
    assert sorted(texts("#classes td.name")) == sorted(found["test"]["classes"])
    assert len(texts("#confusion svg > text")) == 2 * len(found["test"]["classes"])
    assert len(texts("#curves polyline.validation")) == len(texts("#trials tr")) - 1 == 2
    assert texts(".slices td.text") == [MARKUP]
    assert texts("#mistakes td.text")[0].startswith(MARKUP)
    assert texts("#flips td.text")
    assert len(texts("#steps tr")) == 11

    assert (texts("img, script, td > i"), browser.title) == ([], "textmill: rejected")
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")


def test_a_run_that_stopped_has_a_report_too(browser, tmp_path):  # noqa: F811
    files.write(tmp_path, summary.stopped("rows.csv", MARKUP) | {"steps": {}}, None)
    browser.get((tmp_path / "report.html").as_uri())
    assert browser.find_element("css selector", "header").text.endswith(
        f"nothing was pushed\n{MARKUP}"
    )
