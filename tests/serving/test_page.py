"""The embedded server's page, in Chromium."""

import signal

import pytest
from browser import as_phone, browser, hidden_sideways  # noqa: F401
from selenium.webdriver.support.wait import WebDriverWait
from servers import embedded_server, serving_folder


@pytest.fixture
def page(browser, embedded):  # noqa: F811
    browser.get_log("browser")
    browser.get(embedded.url)
    return browser


def paste(page, text):
    """chromedriver cannot type characters beyond U+FFFF."""
    page.execute_script(
        "const box = document.getElementById('text');"
        "box.value = arguments[0]; box.dispatchEvent(new Event('input'))",
        text,
    )


def wait(page, condition):
    WebDriverWait(page, 60, 0.05).until(lambda _: condition())


def wait_for_answer(page, text):
    shown = "return document.querySelector('.marked')?.textContent"
    wait(page, lambda: page.execute_script(shown) == text)


def texts(page, selector):
    return [found.text for found in page.find_elements("css selector", selector)]


def test_typing_shows_the_class_and_the_words_behind_it(page, embedded):
    text = "hello please refund the invoice today"
    page.find_element("id", "text").send_keys(text)
    wait_for_answer(page, text)
    assert texts(page, "#label") == ["billing"]
    assert sorted(texts(page, "#classes .name")) == ["account", "billing", "outage"]
    assert texts(page, ".marked mark") == text.split()
    assert texts(page, ".words .name")[0] in ("refund", "invoice")
    assert texts(page, "#version") == ["model version 1"]
    loaded = page.execute_script("return performance.getEntriesByType('resource').map(e => e.name)")
    assert loaded
    assert all(address.startswith(f"{embedded.url}/") for address in loaded)
    assert page.get_log("browser") == []


def test_words_are_marked_in_place_after_astral_characters(page):
    text = "😍😍 𐐷 login,\n  password!"
    paste(page, text)
    wait_for_answer(page, text)
    assert texts(page, ".marked mark") == ["😍", "😍", "𐐷", "login", "password"]


def test_markup_stays_text(page):
    text = "<img src=x onerror=\"document.title='run'\"> <b>refund</b> &amp; </p><script>"
    paste(page, text)
    wait_for_answer(page, text)
    assert page.find_elements("css selector", ".marked :not(mark)") == []
    assert page.title == "textmill"


def test_a_refusal_replaces_the_answer_and_an_empty_box_clears_both(page):
    answer, error = page.find_element("id", "answer"), page.find_element("id", "error")
    paste(page, "refund")
    wait(page, answer.is_displayed)
    paste(page, "a " * 2500)
    wait(page, error.is_displayed)
    assert "2,500 words" in error.text
    assert not answer.is_displayed()
    paste(page, "")
    wait(page, lambda: not error.is_displayed())
    assert not answer.is_displayed()


def test_a_hung_server_leaves_no_old_answer_under_new_text(page, embedded):
    answer, waiting = page.find_element("id", "answer"), page.find_element("id", "waiting")
    paste(page, "refund")
    wait(page, answer.is_displayed)
    embedded.process.send_signal(signal.SIGSTOP)
    try:
        paste(page, "crash")
        wait(page, waiting.is_displayed)
        assert not answer.is_displayed()
    finally:
        embedded.process.send_signal(signal.SIGCONT)
    wait(page, answer.is_displayed)
    assert (texts(page, "#label"), waiting.is_displayed()) == (["outage"], False)


def test_back_brings_the_answer_with_the_text(page, embedded):
    page.find_element("id", "text").send_keys("refund")
    wait_for_answer(page, "refund")
    # A page with this listener is loaded anew, as when the browser has not kept it.
    page.execute_script("addEventListener('unload', () => {}); window.kept = true")
    page.get(f"{embedded.url}/page.css")
    page.back()
    assert not page.execute_script("return window.kept")
    wait_for_answer(page, "refund")
    assert texts(page, "#label") == ["billing"]


def test_unknown_words_are_shown_as_unknown(page):
    page.execute_script(
        "window.fetch = async () => Response.json(arguments[0])",
        {"text": "refund xqzt", "label": "a", "confidence": 1, "version": 1}
        | {"classes": ["a"], "probabilities": [1]}
        | {
            "words": [
                {"word": "refund", "start": 0, "share": 1, "known": True},
                {"word": "xqzt", "start": 7, "share": 0, "known": False},
            ]
        },
    )
    paste(page, "refund xqzt")
    wait_for_answer(page, "refund xqzt")
    assert texts(page, ".marked .unknown") == ["xqzt"]
    assert texts(page, ".words .name") == ["refund"]
    assert "unknown to the model" in texts(page, "#unknown-words")[0]
    assert texts(page, "#not-sure") == [""]  # This model does not say.


@pytest.mark.slow
def test_a_phone_shows_long_names_whole_and_doubt(browser, stubborn_folder, tmp_path):  # noqa: F811
    with embedded_server(serving_folder(tmp_path, stubborn_folder)) as server, as_phone(browser):
        browser.get(server.url)
        for text, doubt in [("refund me", ""), ("hello", "not sure")]:
            paste(browser, text)
            wait_for_answer(browser, text)
            assert texts(browser, "#not-sure") == [doubt]
        assert len(set(texts(browser, "#classes .name"))) == 7
        assert texts(browser, "#more-classes") == [
            "The 6 likeliest of 77 classes, and 1 more that the model gave."
        ]
        assert hidden_sideways(browser, "html, section, .name, .figure") == []


@pytest.mark.slow
def test_several_labels_each_get_their_words(browser, tagging_folder, tmp_path):  # noqa: F811
    with embedded_server(serving_folder(tmp_path, tagging_folder)) as server, as_phone(browser):
        browser.get(server.url)
        paste(browser, "refund the crash")
        wait_for_answer(browser, "refund the crash")
        assert texts(browser, "#label .name") == texts(browser, "h3") == ["outage", "billing"]
        assert texts(browser, ".words .name") == ["crash", "refund"]
        assert len(texts(browser, "#classes .for")) == 2
        assert hidden_sideways(browser, "html, section, .name, .figure") == []

        paste(browser, "hello")
        wait_for_answer(browser, "hello")
        assert texts(browser, "#label") == ["No class applies"]
        assert texts(browser, "h3") == ["billing: the likeliest, but not given"]
        assert texts(browser, "#classes .for") == []
