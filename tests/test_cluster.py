"""`batch --scheduler`, against a real Dask scheduler and worker processes on loopback."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from itertools import groupby
from pathlib import Path

import pytest
from commands import refusal, run
from distributed import Client
from servers import DRAWING, PLACES
from towns import draw_town

from rendezvous.batch import cluster
from rendezvous.batch.backlog import FEWEST_ROWS
from rendezvous.geo import Point
from rendezvous.maps.tiles import tile_at

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and /proc")

# Even with no dashboard, Dask serves HTTP, and by default on every interface.
LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
# Another place for each process, as one path is on different machines.
MAP = "/proc/self/cwd/maps/town.rvmap"
TEXTS = ["Quillon Library", "the cafe north of Zentro Bank", "", "the pharmacy on Oak Street", "Zorblax"]
ROWS = 12 * FEWEST_ROWS
# A worker notes each map that it opens and each start that it is given. One is killed in mid-chunk.
WATCH = """
import itertools, json, os, signal, sys
from rendezvous import Locator

def note(name, value):
    with open(name, "a") as file:
        print(json.dumps(value), file=file)

def audit(event, arguments):
    if event == "sqlite3.connect" and ".rvmap" in str(arguments[0]):
        note("opened.jsonl", arguments[0])

def locate(self, text, start, locate=Locator.locate, calls=itertools.count(), **options):
    if next(calls) == 10 and os.path.exists("doomed"):
        os.kill(os.getpid(), signal.SIGKILL)
    note("starts.jsonl", start)
    return locate(self, text, start, **options)

def dask_setup(_worker):
    sys.addaudithook(audit)
    Locator.locate = locate
"""


@contextmanager
def dask(folder, *arguments):
    folder.mkdir()
    command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
    settings = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)}
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, env=settings, stdout=log, stderr=log) as process,
    ):
        process.folder = folder
        try:
            yield process
        finally:
            process.kill()


def address_of(scheduler):
    log = scheduler.folder / "log"
    while not (found := re.search(r"Scheduler at: +(\S+)\n", log.read_text())):
        assert scheduler.poll() is None, log.read_text()
        time.sleep(0.05)
    return found[1]


@pytest.fixture(scope="module")
def home(folder):
    """The folder of the run: a town that lies across four areas, and calls that go round them."""
    town = draw_town(folder / "town.osm", DRAWING, PLACES, origin=(48.001, 11.0))
    (folder / "maps").mkdir()
    assert run("map", "build", town.path, "-o", folder / "maps/town.rvmap").status == 0
    starts = [Point(lat, lon) for lat in (47.999, 48.001) for lon in (10.985, 11.015)]
    assert len(set(map(tile_at, starts))) == 4
    calls = [{"id": n, "text": TEXTS[n % len(TEXTS)], "start": starts[n % len(starts)]} for n in range(ROWS)]
    (folder / "calls.json").write_text(json.dumps(calls))
    return folder


@pytest.fixture(autouse=True)
def _at_home(home, monkeypatch):
    monkeypatch.chdir(home)


@pytest.fixture
def machines(tmp_path):
    """A scheduler's address, its process, and its two workers' processes. Each has a folder, with no map."""
    (tmp_path / "watch.py").write_text(WATCH)
    options = ["--nthreads=1", "--no-nanny", "--preload", tmp_path / "watch.py"]
    with ExitStack() as stack:
        scheduler = stack.enter_context(dask(tmp_path / "scheduler", "scheduler", "--port=0"))
        address = address_of(scheduler)
        workers = [stack.enter_context(dask(tmp_path / name, "worker", address, *options)) for name in "ab"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, scheduler, workers


def batch(target, *options):
    return "batch", "calls.json", "-o", target, "--map", MAP, *options


def noted(worker, name):
    return [json.loads(line) for line in (worker.folder / f"{name}.jsonl").read_text().splitlines()]


def test_a_cluster_asks_for_its_map_and_gives_a_local_runs_output_though_a_worker_is_killed(machines):
    address, scheduler, (doomed, survivor) = machines
    command = batch("cluster.csv", "--scheduler", address)

    status, _, err = run(*command)
    assert status == 2
    assert re.search(r"error: a worker on \S+ cannot see the map: copy it to .*/town.rvmap", err), err
    assert not Path("cluster.csv").exists()

    # A chunk left over from that run would find the map, and the worker would die too early.
    with Client(address, set_as_default=False) as client:
        while client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)) or any(
            client.run(lambda dask_worker: len(dask_worker.state.tasks)).values()
        ):
            time.sleep(0.05)
    for worker in (doomed, survivor):
        shutil.copy("maps/town.rvmap", worker.folder)
    (doomed.folder / "doomed").touch()
    status, _, err = run(*command)
    assert status == 0, err
    assert (doomed.poll(), survivor.poll(), scheduler.poll()) == (-signal.SIGKILL, None, None)
    assert re.findall(r"workers at \S+: (\d)", err) == ["2", "1"]
    assert re.search(r": [1-9]\d* located", run(*batch("local.csv")).err)
    assert Path("cluster.csv").read_bytes() == Path("local.csv").read_bytes()

    assert [len(noted(worker, "opened")) for worker in (doomed, survivor)] == [1, 1]
    # In the order of the input, the area would change at every row.
    areas = [tile_at(Point(*start)) for start in noted(survivor, "starts")]
    assert len(set(areas)) == 4
    assert len(list(groupby(areas))) <= ROWS / FEWEST_ROWS + 4


def test_a_run_waits_for_a_worker_and_says_in_one_line_that_its_scheduler_is_lost(tmp_path):
    with dask(tmp_path / "scheduler", "scheduler", "--port=0") as scheduler:
        address = address_of(scheduler)
        command = [sys.executable, "-m", "rendezvous", *batch("lost.csv", "--scheduler", address)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            is_waiting = any("none, so waiting for one" in line for line in process.stderr)
            scheduler.kill()
            rest = process.stderr.read()
    assert (is_waiting, process.returncode) == (True, 2)
    assert rest == f"error: the scheduler at {address} was lost or dropped the work: run again to resume\n"


def test_a_port_with_no_scheduler_is_refused(monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_S", 0.2)
    # Bound, so that nothing else has the port, but not listening.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert f"no Dask scheduler answers at {address}" in refusal(*batch("out.csv", "--scheduler", address))
    assert not list(Path().glob("out.csv*"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--scheduler="], "not a scheduler's address"),
        (["--scheduler=tcp://127.0.0.1"], "not a scheduler's address"),
        (["--scheduler=tcp://127.0.0.1:port"], "not a scheduler's address"),
        (["--scheduler=http://127.0.0.1:0"], "not a scheduler's address"),
        (["--scheduler=tcp://127.0.0.1:0", "--workers=2"], "not both"),
    ],
)
def test_bad_options_are_refused(options, cause):
    assert cause in refusal(*batch("out.csv", *options))


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, cluster.__name__)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "add the cluster extra" in refusal(*batch("out.csv", "--scheduler=tcp://127.0.0.1:0"))
