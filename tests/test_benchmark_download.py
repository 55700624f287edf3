"""`paper download`, against a stand-in on loopback for both the data set's host and Overpass."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import pytest
from commands import refusal, run
from towns import draw_town

from rendezvous.geo import Bounds
from rendezvous.maps import overpass
from rendezvous.maps.mapfile import MapFile
from rendezvous.research.benchmark import download

DRAWING = """
    +-------+-------+
    |  s    |  c    |
    +-------+-------+
"""
FILES = ["manhattan.json", "manhattan_dev.json", "philadelphia.json", "pittsburgh.json"]


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    places = {"c": {"amenity": "cafe", "name": "Cafe Quokka"}}
    return draw_town(tmp_path_factory.mktemp("town") / "town.osm", DRAWING, places)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        self.reply(*(self.server.replies.pop(0) if self.server.replies else (200, self.server.rows, {})))

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.server.queries += form["data"]
        self.reply(*(self.server.answers.pop(0) if self.server.answers else (200, self.server.xml)), {})

    def reply(self, status, body, headers):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(town, monkeypatch):
    """It replaces both default addresses, so no test here can reach another host."""
    row = {"content": "Cafe Quokka", "rvs_start_point": town.at("s"), "rvs_goal_point": town.at("c")}
    row |= {"landmarks": {"end_point": ["cafe", float("nan")]}, "rvs_path": "x", "rvs_sample_number": 1}
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.rows = "".join(json.dumps(row | {"key": key}) + "\n" for key in (1, 2)).encode()
        server.xml, server.paths, server.queries, server.replies = town.path.read_bytes(), [], [], []
        server.answers = []
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(download, "PUBLISHED_URL", f"{server.url}/dataset/")
        monkeypatch.setattr(overpass, "DEFAULT_ENDPOINT", server.url)
        monkeypatch.setenv("RENDEZVOUS_OVERPASS_URL", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_is_all_that_table_5_needs(town, server, tmp_path):
    folder = tmp_path / "new" / "rvs"
    assert run("paper", "download", folder, "--date", "2021-06-30").status == 0
    assert sorted(server.paths) == [f"/dataset/{name}" for name in FILES]
    assert [(folder / "rvs" / name).read_bytes() for name in FILES] == [server.rows] * 4
    assert ['[date:"2021-06-30T00:00:00Z"]' in query for query in server.queries] == [True] * 3
    assert MapFile(folder / "maps" / "manhattan.rvmap").info.date == "2021-06-30"
    south, west, north, east = map(float, re.search(r"node\((.*?)\)", server.queries[0])[1].split(","))
    assert all(Bounds(west, south, east, north).padded(-490).contains(town.at(end)) for end in "sc")

    splits = run("paper", "table5", folder, "--format", "json").json["splits"]
    assert [split["rows"][-1]["accuracy_100m"] for split in splits] == [100] * 3


def test_a_second_run_gets_only_what_is_lacking(server, tmp_path):
    command = ["paper", "download", tmp_path, "--city", "Pittsburgh"]
    run(*command, "--no-maps", "--url", f"{server.url}/copy?key=1")
    assert (server.paths, server.queries) == (["/copy/pittsburgh.json?key=1"], [])
    run(*command)
    assert run(*command).out.count("already here") == 2
    assert "is the map of 2022-01-01, not 2020-01-01" in refusal(*command, "--date", "2020-01-01")
    assert (len(server.paths), len(server.queries)) == (1, 1)


def test_a_city_comes_in_pieces_and_a_failed_download_resumes(server, town, tmp_path, monkeypatch):
    monkeypatch.setattr(overpass, "PIECE_DEG", 0.008)
    command = ["paper", "download", tmp_path, "--city", "pittsburgh"]
    exhausted = b'<osm version="0.6"><remark>runtime error: Query run out of memory</remark></osm>'
    with_a_bank = server.xml.replace(
        b"<way ", b'<node id="999" lat="48" lon="11"><tag k="amenity" v="bank"/></node><way ', 1
    )
    server.answers = [(200, with_a_bank), (200, exhausted), (200, server.xml), (500, b"")]
    assert re.search("HTTP 500.*resume.*--date today", refusal(*command))
    assert run(*command).status == 0
    # Four pieces, the quarters of one of them, and the one that failed again.
    assert (len(server.queries), len(set(server.queries))) == (9, 8)
    (built,) = (tmp_path / "maps").iterdir()
    assert sorted(place.label for place in MapFile(built).places()) == ["Cafe Quokka", "bank"]
    assert len(MapFile(built).ways()) == town.path.read_text().count("<way ")


def test_todays_map_is_asked_for_with_no_date(server, tmp_path):
    assert run("paper", "download", tmp_path, "--city", "pittsburgh", "--date", "today").status == 0
    assert ["[date:" in query for query in server.queries] == [False]


def test_a_redirect_is_followed(server, tmp_path):
    server.replies = [(302, b"", {"Location": "/moved.json"})]
    assert "2 descriptions" in run("paper", "download", tmp_path, "--city", "pittsburgh", "--no-maps").out


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((404, b"", {}), "HTTP 404"),
        ((200, b"<html>Sign in to the Wi-Fi</html>", {}), "line 1 is not JSON"),
        ((200, b"", {}), "has no rows"),
        ((200, b'{"content": "a"}\n', {"Content-Length": 999}), "without sending complete message"),
        ((200, b" " * 2000, {}), "it is over"),
    ],
    ids=["absent", "a page", "empty", "cut short", "too large"],
)
def test_a_failed_download_leaves_no_file(server, tmp_path, monkeypatch, reply, cause):
    monkeypatch.setattr(download, "LARGEST_FILE_MB", 0.001)
    server.replies = [reply]
    message = refusal("paper", "download", tmp_path, "--url", f"{server.url}/secret")
    assert cause in message and "manhattan.json" in message and "secret" not in message
    assert list((tmp_path / "rvs").iterdir()) == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--date", "June"], "not a date"),
        (["--city", "paris"], "no city"),
        (["--url", "here"], "web address"),
    ],
)
def test_bad_options_are_refused_before_any_request(server, tmp_path, options, cause):
    assert cause in refusal("paper", "download", tmp_path, *options)
    assert server.paths == []
