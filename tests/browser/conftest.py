import pytest


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect

    from tools import browser

    expect.set_options(timeout=30_000)
    return browser


@pytest.fixture(scope="module")
def server(browser):
    with browser.run_jupyterlab() as running:
        yield running


@pytest.fixture(scope="module")
def page(browser):
    with browser.open_browser() as page:
        yield page
