"""Downloading maps, against a stand-in for Overpass on loopback."""

import re
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs

import pytest
from commands import refusal, run
from towns import draw_town

from rendezvous.errors import MapError
from rendezvous.geo import Bounds, Point, distance_m
from rendezvous.maps import overpass, overpass_client
from rendezvous.maps.mapfile import MapFile

DRAWING = """
    +-------+-------+
    |  s    |  c    |
    |       |       |
    +-------+-------+
"""
BOX = "151.2,-33.88,151.22,-33.86"
META = '<note>From www.openstreetmap.org, under ODbL.</note><meta osm_base="2024-05-06T07:08:09Z"/>'
TIMED_OUT = '<remark> runtime error: Query timed out in "recurse" at line 1 after 181 seconds. </remark>'


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    places = {"c": {"amenity": "cafe", "name": "Cafe Quokka", "note": "<remark>"}}
    return draw_town(tmp_path_factory.mktemp("town") / "town.osm", DRAWING, places, origin=(-33.873, 151.213))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        server.requests.append(SimpleNamespace(path=self.path, headers=self.headers, form=parse_qs(body)))
        is_alone = server.slot.acquire(blocking=False)
        server.overlaps += not is_alone
        time.sleep(server.delay_s)
        if is_alone:
            server.slot.release()
        status, text, headers = server.replies.pop(0) if server.replies else (200, server.xml, {})
        self.send_response(status)
        for name, value in ({"Content-Length": len(text.encode())} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(town, tmp_path, monkeypatch):
    """Answers with `replies` in turn and then with the town. No test here can reach another host."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.xml = town.path.read_text("utf-8").replace("<node ", f"{META}<node ", 1)
        server.requests, server.replies, server.waits_s = [], [], []
        server.slot, server.overlaps, server.delay_s = threading.Lock(), 0, 0
        server.url = f"http://127.0.0.1:{server.server_port}/api/interpreter"
        monkeypatch.setenv("RENDEZVOUS_OVERPASS_URL", server.url)
        monkeypatch.setenv("RENDEZVOUS_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(overpass, "DEFAULT_ENDPOINT", server.url)
        monkeypatch.setattr(overpass_client, "time", SimpleNamespace(sleep=server.waits_s.append))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(tmp_path):
    return ["map", "fetch", "-o", tmp_path / "city.rvmap"]


def query(request):
    assert list(request.form) == ["data"]
    return request.form["data"][0]


def asked_box(request):
    (box,) = set(re.findall(r"(?<!is_in)\(([-\d.,]+)\)", query(request)))
    south, west, north, east = map(float, box.split(","))
    return Bounds(west, south, east, north)


def test_a_box_is_downloaded_and_built(server, fetch):
    result = run(*fetch, "--bbox", BOX)
    assert (result.status, result.err) == (0, "")
    map_file = MapFile(fetch[-1])
    assert [place.name for place in map_file.places()] == ["Cafe Quokka"]
    assert (map_file.info.source, map_file.info.date) == ("Overpass at 127.0.0.1", "2024-05-06")
    (request,) = server.requests
    assert asked_box(request) == Bounds(151.2, -33.88, 151.22, -33.86)
    assert request.headers["User-Agent"].startswith("Rendezvous/")
    assert "date" not in query(request)


def test_the_query_asks_for_street_relations_and_the_boundaries_around_the_box(server, fetch):
    assert run(*fetch, "--bbox", BOX).status == 0
    asked = query(server.requests[0])
    assert "associatedStreet" in asked
    assert "is_in(-33.87000,151.21000)->.around;" in asked
    for kind in ("administrative", "postal_code", "suburb"):
        assert len(re.findall(rf"{kind}[^;]*\((?:pivot.around|-33.88[^;]*)\);", asked)) == 2


def test_a_server_without_areas_is_asked_again_without_them(server, fetch):
    remark = "<remark>runtime error: open64: 2 No such file or directory /osm3s_areas</remark>"
    server.replies = [(200, f'<osm version="0.6">{remark}</osm>', {})]
    assert run(*fetch, "--bbox", BOX).status == 0
    assert ["is_in" in query(request) for request in server.requests] == [True, False]


def test_around_covers_its_radius_and_does_not_reveal_its_point(server, fetch):
    points = Point(-33.873, 151.213), Point(-33.8799, 151.2199)
    for point in points:
        assert run(*fetch, "--around", "{},{}".format(*point), "--radius", 500).status == 0
        assert asked_box(server.requests[-1]).padded(-499).contains(point)
    assert query(server.requests[0]) == query(server.requests[1])


def test_a_server_that_lags_behind_the_date_gives_a_map_of_its_own_day(fetch):
    result = run(*fetch, "--bbox", BOX, "--date", "2025-01-01")
    assert "no edits after 2024-05-06" in result.err
    assert MapFile(fetch[-1]).info.date == "2024-05-06"


def test_a_date_asks_for_the_map_of_that_day(server, fetch):
    assert run(*fetch, "--bbox", BOX, "--date", "2019-03-04").status == 0
    assert '[date:"2019-03-04T00:00:00Z"]' in query(server.requests[0]).split(";")[0]
    assert MapFile(fetch[-1]).info.date == "2019-03-04"


def test_the_endpoint_option_wins_and_its_key_stays_out_of_the_map(server, fetch):
    result = run(*fetch, "--bbox", BOX, "--endpoint", f"{server.url}?key=sesame")
    assert server.requests[0].path == "/api/interpreter?key=sesame"
    assert "sesame" not in result.out
    assert b"sesame" not in fetch[-1].read_bytes()


def test_local_places_are_added_to_a_download(town, fetch, tmp_path):
    (tmp_path / "ours.csv").write_text("name,lat,lon\nGate 4,{},{}\n".format(*town.at("s")))
    assert run(*fetch, "--bbox", BOX, "--places", tmp_path / "ours.csv").status == 0
    assert [place.name for place in MapFile(fetch[-1]).places()] == ["Cafe Quokka", "Gate 4"]


def test_locate_fetches_once_and_sends_neither_the_text_nor_the_start(server, town):
    for start in (town.at("s"), town.at("c")):
        result = run(
            "locate", "Cafe Quokka", "--start", "{},{}".format(*start), "--fetch", "--format", "json"
        )
        assert distance_m((result.json["lat"], result.json["lon"]), town.at("c")) < 1
    (request,) = server.requests
    assert "quokka" not in f"{request.path}{request.headers}{request.form}".lower()
    assert asked_box(request).centre == pytest.approx((-33.875, 151.215))
    assert asked_box(request).padded(-2000).contains(town.at("s"))


def test_surroundings_may_span_the_antimeridian(server, tmp_path):
    town = draw_town(tmp_path / "east.osm", DRAWING, origin=(-16.8, 179.9987))
    server.xml = town.path.read_text()
    assert len(MapFile(overpass.fetch_surroundings(town.at("c"))).blocks()) == 2
    box = asked_box(server.requests[0])
    assert 179.9 < box.west < 180 and -180 < box.east < -179.9


def test_callers_take_turns_and_share_a_download(server, town):
    server.delay_s = 0.1
    starts = [town.at("s"), town.at("c"), Point(-33.865, 151.213), Point(-33.873, 151.205)]
    with ThreadPoolExecutor(len(starts)) as pool:
        paths = set(pool.map(overpass.fetch_surroundings, starts))
    assert (len(paths), len(server.requests), server.overlaps) == (3, 3, 0)


def test_a_busy_server_is_asked_again_after_a_wait(server, fetch):
    server.replies = [(429, "", {}), (504, "", {"Retry-After": "7"}), (429, "", {"Retry-After": "soon"})]
    assert run(*fetch, "--bbox", BOX).status == 0
    assert server.waits_s == [30, 7, 120]


def test_the_pause_after_a_429_is_never_under_30_s_and_binds_the_next_command(server, fetch):
    server.replies = [(429, "", {"Retry-After": "1"})] * 4
    assert "busy" in refusal(*fetch, "--bbox", BOX)
    assert run(*fetch, "--bbox", BOX).status == 0
    assert server.waits_s[:3] == [30] * 3
    assert 0 < server.waits_s[3] <= 30


@pytest.mark.parametrize(("headers", "requests"), [({}, 4), ({"Retry-After": "86400"}, 1)])
def test_waiting_is_bounded(server, fetch, headers, requests):
    server.replies = [(429, "", headers)] * 9
    assert "busy (HTTP 429)" in refusal(*fetch, "--bbox", BOX)
    assert (len(server.requests), len(server.waits_s)) == (requests, requests - 1)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (lambda xml: (200, xml.replace("</osm>", f"{TIMED_OUT}</osm>"), {}), "gave up .*Query timed out"),
        (lambda xml: (200, xml.replace("<way ", f"{TIMED_OUT}<way ", 1), {}), "gave up .*Query timed out"),
        (lambda xml: (200, xml[: xml.index("<way ")], {}), "cut short"),
        (lambda xml: (200, xml, {"Content-Length": 10**6}), "cannot download"),
        (lambda _: (200, "", {}), "sent nothing"),
        (lambda _: (200, "<html><h1>Hotel Wi-Fi</h1>\x1b[2J\nSign in</html>", {}), "no OpenStreetMap.*Hotel"),
        (lambda _: (200, f'<osm version="0.6">{META}</osm>', {}), "Overpass at 127.0.0.1 has no streets"),
        (lambda _: (400, "<p>ODbL</p><p>Error: line 1: &quot;x&quot;</p>", {}), r'400 \(Error: line 1: "x"'),
        (lambda _: (301, "", {"Location": "/elsewhere"}), "HTTP 301"),
        (lambda _: (500, "", {}), "HTTP 500"),
    ],
)
def test_a_failed_download_is_never_kept(server, town, fetch, tmp_path, reply, cause):
    server.replies = [reply(server.xml)] * 2
    fetch[-1].write_text("the old map")
    assert re.search(cause, refusal(*fetch, "--bbox", BOX))
    assert fetch[-1].read_text() == "the old map"
    with pytest.raises(MapError, match=cause):
        overpass.fetch_surroundings(town.at("s"))
    assert list((tmp_path / "cache").glob("*.rvmap")) == []
    assert MapFile(overpass.fetch_surroundings(town.at("s"))).info.counts["places"] == 1
    assert len(server.requests) == 3


def test_a_days_downloads_are_limited_together(server, fetch, monkeypatch):
    monkeypatch.setattr(overpass_client, "DAILY_MB", 1.5 * len(server.xml) / 10**6)
    assert run(*fetch, "--bbox", BOX).status == 0
    for _ in range(2):
        assert "in a day" in refusal(*fetch, "--bbox", BOX)
    assert len(server.requests) == 2
    with monkeypatch.context() as own_server:
        own_server.setenv("RENDEZVOUS_OVERPASS_DAILY_MB", "5")
        assert run(*fetch, "--bbox", BOX).status == 0
    tomorrow = datetime.now(UTC) + timedelta(hours=25)
    monkeypatch.setattr(overpass_client, "datetime", SimpleNamespace(now=lambda _: tomorrow))
    assert run(*fetch, "--bbox", BOX).status == 0


def test_with_no_network_the_message_says_how_to_use_a_file(fetch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        message = refusal(*fetch, "--bbox", BOX, "--endpoint", f"http://127.0.0.1:{closed.getsockname()[1]}/")
    assert re.search(r"cannot download from 127.0.0.1 .*\.osm\.pbf.*map build", message)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--bbox", "150,-35,152,-33"], "km², over the limit .*geofabrik"),
        (["--around", "0,0", "--radius", "inf"], "over the limit"),
        (["--around", "0,0", "--radius", "2"], "in metres"),
        (["--around", "0,0", "--radius", "nan"], "in metres"),
        (["--around", "Sydney"], "not a point"),
        ([], "either --around"),
        (["--around", "0,0", "--bbox", BOX], "either --around"),
        (["--bbox", BOX, "--radius", "500"], "either --around"),
        (["--bbox", BOX, "--date", "03/04/2019"], "YYYY-MM-DD"),
        (["--bbox", BOX, "--date", "2005-01-01"], "from 2012-09-13 to today"),
        (["--bbox", BOX, "--date", "2999-01-01"], "to today"),
        (["--bbox", BOX, "--endpoint", "interpreter"], "not a web address"),
        (["--bbox", BOX, "--places", "absent.csv"], "no such file"),
        (["--bbox", BOX, "-o", "absent/city.rvmap"], "cannot write"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_sent(server, fetch, arguments, cause):
    assert re.search(cause, refusal(*fetch, *arguments))
    assert server.requests == []
