"""Stalled clients, replaced maps, foreign hosts, and the application inside another."""

import mimetypes
import re
import shutil
import socket
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path, PureWindowsPath

import httpx
import pytest
import uvicorn
from fastapi.testclient import TestClient
from servers import refused, serving

from rendezvous import Locator
from rendezvous.locator import DEMO_MAP
from rendezvous.maps.build import build_map
from rendezvous.maps.database import sqlite_uri
from rendezvous.server import connections, listen
from rendezvous.server.app import create_app


@pytest.fixture(scope="module")
def maps(folder, town, far_town):
    for name, drawn in (("near", town), ("far", far_town), ("served", town)):
        build_map(drawn.path, folder / f"{name}.rvmap")
    return folder / "near.rvmap", folder / "far.rvmap", folder / "served.rvmap"


@pytest.fixture(scope="module")
def server(folder, maps):
    with serving(folder, "--map", maps[2], "--allow-host", "Geo.Example") as server:
        yield server


def until(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never came about")


def test_a_map_is_replaced_with_no_failed_request_and_a_broken_one_is_reported(server, maps):
    near, far, served = maps
    done = threading.Event()

    def keep_asking():
        statuses = set()
        while not done.wait(0.02):
            statuses.add(server.locate("Zentro Bank")["status"])
            server.get("/api?q=zent").raise_for_status()
        return statuses

    def status():
        return server.get("/status").json()

    def centre_lat():
        return round(server.get("/web/maps").json()[0]["centre"]["lat"])

    assert centre_lat() == 48
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(keep_asking)
        try:
            served.write_bytes(far.read_bytes()[:5000])
            until(lambda: status()["status"] == "degraded")
            assert status()["maps"][0]["problem"].startswith("served.rvmap is truncated")
            assert server.describe((48, 11))["text"]

            shutil.copyfile(far, served)
            until(lambda: status()["status"] == "ok")
            assert status()["maps"][0]["sha256"] == Locator.from_file(far).map.sha256
            assert server.get("/api?q=orlo").json()["features"]
            assert centre_lat() == -17

            Path(shutil.copyfile(near, served.with_suffix(".new"))).replace(served)
            until(lambda: server.get("/api?q=quill").json()["features"])
        finally:
            done.set()
    assert asking.result() == {"located"}
    assert server.log.count("truncated") == 1


def test_on_loopback_only_its_own_names_and_a_proxys_are_served(server):
    for host in ("localhost:1", "127.0.0.1", "[::1]:8000", "geo.example", "GEO.example:443"):
        assert server.get("/status", headers={"Host": host}).status_code == 200
    for host in ("other.example", "localhost.other.example", "127.0.0.1.other.example:80", "[", ""):
        assert "--allow-host" in refused(server.get("/status", headers={"Host": host}))


@contextmanager
def in_a_thread(app):
    """The server of `listen.run` in this process, where its limits can be lowered."""
    with listen.bind("127.0.0.1", 0) as listener:
        running = uvicorn.Server(listen.configured(app, log_requests=False))
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        try:
            yield listener.getsockname()
        finally:
            running.should_exit = True
            thread.join()


def is_closed(client):
    try:
        while client.recv(10_000):
            pass
    except ConnectionResetError:
        pass
    return True


STALLS = [
    b"",
    b"GET /status HTTP/1.1\r\nHo",
    b"POST /v1/locate HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{",
    b"GET /status HTTP/1.1\r\nHost: localhost\r\n\r\nGET /sta",
]


def test_a_stalled_client_is_dropped_and_one_that_awaits_its_answer_is_not(maps, monkeypatch):
    monkeypatch.setattr(connections, "PATIENCE_S", 0.5)
    slow = Locator.from_file(maps[0])
    answer = slow.locate("Zentro Bank")
    monkeypatch.setattr(
        "rendezvous.server.map_set.MapSet.locate", lambda *_, **__: time.sleep(1.2) or ("town", answer)
    )
    with in_a_thread(create_app({"town": slow})) as address, ExitStack() as stack:
        clients = [stack.enter_context(socket.create_connection(address, 60)) for _ in STALLS]
        for client, sent in zip(clients, STALLS, strict=True):
            client.sendall(sent)
        with httpx.Client(trust_env=False, timeout=60) as patient:
            assert (
                patient.post("http://{}:{}/v1/locate".format(*address), json={"text": "x"}).status_code == 200
            )
        assert all(map(is_closed, clients))


def test_idle_connections_make_way_for_new_ones(maps, monkeypatch):
    monkeypatch.setattr(connections, "MOST_CONNECTIONS", 10)
    monkeypatch.setattr(connections, "PATIENCE_S", 600)
    with in_a_thread(create_app({"town": Locator.from_file(maps[0])})) as address, ExitStack() as stack:
        idle = [stack.enter_context(socket.create_connection(address, 60)) for _ in range(40)]
        assert httpx.get("http://{}:{}/status".format(*address), trust_env=False, timeout=60).is_success
        assert all(map(is_closed, idle[:30]))


def test_the_manuals_application_is_mounted_in_another(maps):
    manual = (Path(__file__).parents[1] / "docs" / "server.md").read_text("utf-8")
    (script,) = (code for code in re.findall(r"```python\n(.*?)```", manual, re.DOTALL) if "mount" in code)
    names = {}
    exec(script.replace("helsinki.rvmap", maps[0].as_posix()), names)
    client = TestClient(names["app"])
    assert client.post("/geo/v1/locate", json={"text": "Zentro Bank"}).json()["status"] == "located"
    assert "display_name" in client.get("/geo/reverse?lat=48&lon=11&format=json").json()
    assert "no such field" in refused(client.post("/geo/v1/locate", json={"txet": ""}))
    assert client.get("/geo/").is_success and client.get("/geo/web/static/page.js").is_success


class TestWindows:
    def test_scripts_are_scripts_whatever_the_registry_says(self, maps):
        mimetypes.add_type("text/plain", ".js")
        client = TestClient(create_app({"town": Locator.from_file(maps[0])}))
        assert client.get("/web/static/page.js").headers["Content-Type"].startswith("text/javascript")

    def test_the_host_of_a_share_becomes_part_of_the_path(self):
        share = PureWindowsPath(r"\\office\maps\my city.rvmap")
        assert sqlite_uri(share.as_uri()) == "file:////office/maps/my%20city.rvmap"
        # Elsewhere, two slashes begin an ordinary path, so SQLite can show that it takes this form.
        as_share = DEMO_MAP.as_uri().replace("file:///", "file://")
        with pytest.raises(sqlite3.OperationalError, match="invalid uri authority"):
            sqlite3.connect(f"{as_share}?mode=ro", uri=True)
        with closing(sqlite3.connect(f"{sqlite_uri(as_share)}?mode=ro", uri=True)) as db:
            assert db.execute("SELECT count(*) FROM places").fetchone()[0]
