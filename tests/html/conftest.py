"""Pages in headless Chromium and Firefox. A test also fails on a console error or a request for anything."""

import shutil

import pytest

# Playwright loses track of a page that Firefox brings back from memory, so it keeps none there.
FIREFOX = {"channel": "moz-firefox", "firefox_user_prefs": {"browser.sessionhistory.max_total_viewers": 0}}
BROWSERS = {"chromium": ("chromium", {}), "firefox": ("firefox-esr", FIREFOX)}


@pytest.fixture(scope="session")
def driver():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    with playwright.sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="session", params=BROWSERS)
def context(request, driver):
    program, options = BROWSERS[request.param]
    if not (path := shutil.which(program)):
        pytest.skip(f"{program} is not on the PATH")
    browser = getattr(driver, request.param).launch(executable_path=path, **options)
    yield browser.new_context()
    browser.close()


@pytest.fixture
def visit(context, tmp_path):
    page, complaints = context.new_page(), []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("request", lambda r: r.url.startswith((tmp_path.as_uri(), "data:")) or complaints.append(r.url))

    def visit(source, fragment=""):
        (tmp_path / "report.html").write_text(source, encoding="utf-8")
        page.goto((tmp_path / "report.html").as_uri() + fragment)
        return page

    yield visit
    page.close()
    assert complaints == []
