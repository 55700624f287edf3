"""Run `rendezvous serve` on loopback, and the towns that its tests serve."""

import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
from towns import draw_town

MARKUP = '<img src=x onerror="window.ran=1">'
DRAWING = """
+-------------------+-------------------+-------------------+
| c               l |  GGGGGGG          |                 d |
|                   |  GGGGGGG          |                   |
|                 b |                   |                   |
+-------------------+-------------------+-------------------+
|                   | p                 |                   |
|   s               |                   |                   |
|                   |                 x |                 e |
+-------------------+-------------------+-------------------+
"""
ADDRESS = {"addr:housenumber": "7", "addr:street": "Elm Street", "addr:city": "Exton", "addr:postcode": "012"}
PLACES = {
    "l": {"amenity": "library", "name": "Quillon Library"} | ADDRESS,
    "b": {"amenity": "bank", "name": "Zentro Bank"},
    "p": {"amenity": "pharmacy", "name": "Halvard Pharmacy"},
    "c": {"amenity": "cafe", "name": "Brewmont"},
    "d": {"amenity": "cafe", "name": "Brewmont"},
    "e": {"amenity": "cafe", "name": "Brewmont"},
    "x": {"tourism": "museum", "name": f"Vexillum {MARKUP}", "wikipedia": "en:Vexillum"},
    "G": {"leisure": "park", "name": "Tarragon Park"},
}


def exton(folder):
    return draw_town(folder / "exton.osm", DRAWING, PLACES)


def farville(folder):
    """A town across the antimeridian, with two of Exton's names and a street named in Arabic."""
    places = {"b": PLACES["b"], "c": PLACES["c"], "l": {"amenity": "theatre", "name": "Orlop Theatre"}}
    rows = ["Reef Road", "شارع النيل", "Lagoon Road"]
    return draw_town(folder / "farville.osm", DRAWING, places, rows=rows, origin=(-16.8, 179.996))


class Server(httpx.Client):
    """A client of a running server. `log` is everything that the server has written."""

    def __init__(self, url, log_path):
        super().__init__(base_url=url, timeout=120, trust_env=False)
        self.url, self._log_path = url, log_path

    @property
    def log(self):
        return self._log_path.read_text("utf-8")

    def locate(self, text, **fields):
        return self._ask("/v1/locate", text=text, **fields)

    def describe(self, at, **fields):
        return self._ask("/v1/describe", at=at, **fields)

    def _ask(self, path, **fields):
        response = self.post(path, json=fields)
        assert response.status_code == 200, response.text
        return response.json()


@contextmanager
def serving(folder, *arguments):
    log_path = folder / "server.log"
    command = [sys.executable, "-m", "rendezvous", "serve", "--port", "0", *map(str, arguments)]
    with log_path.open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            while not (found := re.search(r"(http://\S+/) ", log_path.read_text("utf-8"))):
                assert process.poll() is None, log_path.read_text("utf-8")
                time.sleep(0.05)
            with Server(found[1], log_path) as server:
                yield server
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0, log_path.read_text("utf-8")


def refused(response, status=400):
    """The one line with which the server refuses a request."""
    assert response.status_code == status, response.text
    (line,) = response.json()["message"].splitlines()
    return line


def point(answer):
    return answer["lat"], answer["lon"]
