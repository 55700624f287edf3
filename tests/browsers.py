"""Real Chromium, for the tests of pages that show a map."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

# The first opens a page in a quarter of the time, as it draws no window around it.
PROGRAMS = ["chromium-headless-shell", "chromium", "chromium-browser"]
PATIENCE_MS = 60_000
PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
# The page keeps its map to itself, so the tests catch it as it is made. It is drawn coarsely and with no
# fading, because with no GPU most of a test's time goes on pixels.
EXPOSE_MAP = """
let library;
Object.defineProperty(window, "maplibregl", {
  get: () => library,
  set(real) {
    class Map extends real.Map {
      constructor(options) {
        super({ ...options, pixelRatio: 0.25, fadeDuration: 0 });
        window.shown = this;
      }
    }
    library = { ...real, Map };
  },
});
"""


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("Chromium is not on PATH: install it, for example with `apt install chromium`")
    expect.set_options(timeout=PATIENCE_MS)
    flags = ["--enable-unsafe-swiftshader", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=flags)


def is_fault(line):
    return line.type == "error" and not line.text.startswith("Failed to load resource")


def pixel(page, point):
    at = page.evaluate("point => shown.project(point)", point._asdict())
    box = page.locator("#map").bounding_box()
    return box["x"] + at["x"], box["y"] + at["y"]
