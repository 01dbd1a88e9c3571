"""The embedded server's page, in Chromium."""

import pytest
from browser import browser  # noqa: F401
from selenium.webdriver.support.wait import WebDriverWait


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
    marked = page.find_element("id", "marked")
    wait(page, lambda: marked.get_property("textContent") == text)


def texts(page, selector):
    return [found.text for found in page.find_elements("css selector", selector)]


def test_typing_shows_the_class_and_the_words_behind_it(page, embedded):
    text = "hello please refund the invoice today"
    page.find_element("id", "text").send_keys(text)
    wait_for_answer(page, text)
    assert texts(page, "#label") == ["billing"]
    assert sorted(texts(page, "#classes .name")) == ["account", "billing", "outage"]
    assert texts(page, "#marked mark") == text.split()
    assert texts(page, "#words .name")[0] in ("refund", "invoice")
    assert texts(page, "#version") == ["model version 1"]
    loaded = page.execute_script("return performance.getEntriesByType('resource').map(e => e.name)")
    assert loaded
    assert all(address.startswith(f"{embedded.url}/") for address in loaded)
    assert page.get_log("browser") == []


def test_words_are_marked_in_place_after_astral_characters(page):
    text = "😍😍 𐐷 login,\n  password!"
    paste(page, text)
    wait_for_answer(page, text)
    assert texts(page, "#marked mark") == ["😍", "😍", "𐐷", "login", "password"]


def test_markup_stays_text(page):
    text = "<img src=x onerror=\"document.title='run'\"> <b>refund</b> &amp; </p><script>"
    paste(page, text)
    wait_for_answer(page, text)
    assert page.find_elements("css selector", "#marked :not(mark)") == []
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
