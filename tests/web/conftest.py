import pytest

from tests.web import browser as real


@pytest.fixture(scope="module")
def browser():
    """Not for the session: while Playwright runs, its thread can start no other event loop."""
    if not real.chromium():
        pytest.skip("there is no chromium on PATH, and SUREFOOT_CHROMIUM names none")
    with real.launched() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """Any error of a script, and any breach of the content policy, fails the test."""
    from playwright.sync_api import expect

    expect.set_options(timeout=90_000)
    page, complaints = browser.new_page(viewport={"width": 1200, "height": 500}), []
    page.set_default_timeout(120_000)
    page.requested = []
    page.on("request", lambda request: page.requested.append(request.url))
    page.on("pageerror", complaints.append)
    page.on("console", lambda said: said.text.startswith("Failed to load resource") or complaints.append(said.text))
    yield page
    page.close()
    assert complaints == []
