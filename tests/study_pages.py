"""A real study server, and its pages in Chromium."""

import shutil

import httpx
import pytest
from browsers import EXPOSE_MAP, PATIENCE_MS
from studies import Site, make_study, serving_study, studyton


@pytest.fixture(scope="module")
def blank(folder):
    return make_study(folder, studyton(folder))


@pytest.fixture
def served(blank, tmp_path):
    original, secret = blank
    for path in (original, original.with_suffix(".rvmap")):
        shutil.copy(path, tmp_path)
    path = tmp_path / original.name
    with (
        serving_study(path) as (process, url),
        httpx.Client(base_url=url, timeout=120, trust_env=False) as client,
    ):
        yield Site(client, path, secret), process


def settled(page):
    page.wait_for_selector("main[aria-busy=false]")
    page.wait_for_selector("#map[aria-busy=false]")
    return page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def new_context(browser, **settings):
    context = browser.new_context(
        **{"viewport": {"width": 800, "height": 500}} | settings, reduced_motion="reduce"
    )
    context.set_default_timeout(PATIENCE_MS)
    context.add_init_script(EXPOSE_MAP)
    return context
