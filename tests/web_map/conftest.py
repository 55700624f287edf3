"""One server for all of the web map's tests, and a fresh page for each."""

from contextlib import ExitStack, contextmanager
from urllib.parse import urlencode

import pytest
from browsers import EXPOSE_MAP, PATIENCE_MS, browser, is_fault
from servers import DRAWING, PLACES, exton, farville, serving
from towns import draw_town

from rendezvous.locator import DEMO_MAP

# Fixtures, which pytest finds by name.
__all__ = ["browser"]


@pytest.fixture(scope="package")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("web_map")


@pytest.fixture(scope="package")
def town(folder):
    return exton(folder)


@pytest.fixture(scope="package")
def far_town(folder):
    return farville(folder)


@pytest.fixture(scope="package")
def server(folder, town, far_town):
    # Exton again, with its bank moved.
    overlap = draw_town(folder / "overlap.osm", DRAWING, {"p": PLACES["b"]})
    maps = (town.path, far_town.path, overlap.path, DEMO_MAP)
    with serving(folder, *(f"--map={path}" for path in maps)) as server:
        yield server


@pytest.fixture
def visit(browser, server):
    """Opens the page. Every visit must end with no script error and no request to another host."""

    @contextmanager
    def watched(link, script, settings, has_examples):
        settings = {"viewport": {"width": 1000, "height": 700}, "reduced_motion": "reduce"} | settings
        with browser.new_context(**settings) as context:
            context.set_default_timeout(PATIENCE_MS)
            context.add_init_script(EXPOSE_MAP + script)
            if not has_examples:
                # Writing them keeps the server from drawing tiles.
                context.route("**/examples", lambda route: route.fulfill(json=[]))
            urls, faults = [], []
            context.on("request", lambda request: urls.append(request.url))
            page = context.new_page()
            page.on("pageerror", faults.append)
            # A request that the page's policy blocks shows up here, as does any complaint of MapLibre's.
            page.on("console", lambda line: is_fault(line) and faults.append(line.text))
            page.goto(link)
            yield page
        assert server.url in [url.partition("#")[0] for url in urls]
        assert [url for url in urls if not url.removeprefix("blob:").startswith(server.url)] == []
        assert faults == []

    with ExitStack() as stack:

        def open_page(
            text="", start=None, *, link=None, fields=(), script="", has_examples=False, **settings
        ):
            fields = {"q": text, "start": f"{start.lat}, {start.lon}" if start else ""} | dict(fields)
            return stack.enter_context(
                watched(link or f"{server.url}#{urlencode(fields)}", script, settings, has_examples)
            )

        yield open_page
