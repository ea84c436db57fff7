"""Reports in a real browser. These need the `browser` extra, and Chromium on the PATH."""

import shutil

import pytest
from survey import COMMANDS, HOSTILE, write_report

pytestmark = pytest.mark.slow

# The browser itself then makes no connections.
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
PHONE, DESKTOP = 320, 1280
DECODED_WIDTHS = "Promise.all([...document.images].map(image => image.decode().then(() => image.naturalWidth)))"
OVERFLOW = "elements => Math.max(...elements.map(element => element.scrollWidth - element.clientWidth))"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "Chromium is not on the PATH. On Debian: apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.mark.parametrize("arguments", [*COMMANDS, "mean --by site"])
def test_a_page_is_self_contained_inert_and_no_wider_than_the_screen(arguments, browser, tmp_path):
    address = write_report(tmp_path, *arguments.split()).as_uri()
    requests, messages = [], []
    # With the page's security policy set aside, it is the escaping alone that is on trial.
    for bypass_csp, width in (False, DESKTOP), (True, PHONE):
        with browser.new_context(
            viewport={"width": width, "height": 800}, bypass_csp=bypass_csp, offline=True
        ) as window:
            page = window.new_page()
            page.on("request", lambda request: requests.append(request.url))
            page.on("console", lambda message: messages.append(message.text))
            page.goto(address)

            widths = page.evaluate(DECODED_WIDTHS)
            assert len(widths) == page.locator("section").count()
            assert min(widths) > 600
            assert page.evaluate("[window.ran, document.scripts.length]") == [None, 0]
            assert HOSTILE in page.inner_text("main")
            # On a phone, not even a table may need scrolling.
            assert page.eval_on_selector_all("html, .scroll" if width == PHONE else "html", OVERFLOW) == 0
    assert {url for url in requests if not url.startswith("data:")} == {address}
    assert messages == []
