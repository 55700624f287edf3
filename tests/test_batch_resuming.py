"""A stopped run resumes with no row lost or doubled, and never onto other conditions."""

import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil
import pytest
from commands import refusal, run

from rendezvous.batch.backlog import FEWEST_ROWS
from rendezvous.batch.columns import Columns
from rendezvous.batch.job import Job
from rendezvous.batch.journal import open_journal
from rendezvous.batch.recipe import File, LocatorSpec
from rendezvous.batch.workers import local_pool
from rendezvous.errors import InputError
from rendezvous.locator import DEMO_MAP
from rendezvous.tables import read_table

TEXTS = ["Ateneum", "", "Savoy Theatre", "", "Kiasma", "", ""]
ROWS = 2 * FEWEST_ROWS + 3


class StopError(Exception):
    pass


def write_calls(count):
    lines = (f"{number:03},{TEXTS[number % len(TEXTS)]},60.1712 24.9414\n" for number in range(count))
    Path("in.csv").write_text("id,text,start\n" + "".join(lines))


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RENDEZVOUS_MAP", str(DEMO_MAP))
    write_calls(ROWS)


@pytest.fixture
def run_job(demo_locator):
    """Run as the command does, calling `act` once, when a chunk of rows has been through `stage`."""

    def run_job(target, act, stage="Locating", workers=1, **changes):
        recipe = LocatorSpec.from_locator(demo_locator, None, None, 3)
        job = Job(Path("in.csv"), Path(target), Columns(), sheet=None, encoding=None)

        def progress(now, done, _total):
            if (now, done) == (stage, FEWEST_ROWS):
                act()

        with local_pool(workers) as pool:
            job.run(demo_locator.locate, replace(recipe, **changes), pool, progress=progress, note=print)

    return run_job


def stop():
    raise StopError


def contents(name):
    return json.loads(Path(name).read_bytes()) if name.endswith(".geojson") else list(read_table(name))


@pytest.mark.parametrize(("stage", "saved"), [("Locating", FEWEST_ROWS), ("Writing", ROWS)])
@pytest.mark.parametrize("ending", [".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet", ".geojson"])
def test_every_format_resumes(run_job, ending, stage, saved):
    target = f"out{ending}"
    Path(target).write_text("earlier")
    with pytest.raises(StopError):
        run_job(target, stop, stage)
    assert Path(target).read_text() == "earlier"
    assert f"resuming after {saved} of {ROWS} rows" in run("batch", "in.csv", "-o", target).err
    run("batch", "in.csv", "-o", f"whole{ending}")
    assert contents(target) == contents(f"whole{ending}")
    assert not Path(f"{target}.partial").exists()


def has_saved_answers(_):
    journal = Path("out.csv.partial/answers.sqlite")
    # This is more than the first chunk, which is safe once the second is on its way to the disk.
    return journal.exists() and journal.read_bytes().count(b'{"status"') > 10 * FEWEST_ROWS


@contextmanager
def running(*arguments, is_ready=has_saved_answers):
    """A real run in its own process group, from the moment that it is ready."""
    command = [sys.executable, "-m", "rendezvous", "batch", *arguments]
    # A shell's background job ignores Ctrl-C, and its children would too.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, start_new_session=True, preexec_fn=heed
    ) as process:
        try:
            while not is_ready(process):
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.01)
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.skipif(sys.platform != "linux", reason="needs signals and a view of another process's libraries")
def test_ctrl_c_while_the_workers_start_is_as_quiet_as_later():
    def worker_is_importing(process):
        children = psutil.Process(process.pid).children()
        workers = [child for child in children if "--multiprocessing-fork" in child.cmdline()]
        return len(workers) == 2 and any("numpy" in part.path for part in workers[-1].memory_maps())

    write_calls(40 * FEWEST_ROWS)
    with running("in.csv", "-o", "out.csv", "--workers=2", is_ready=worker_is_importing) as process:
        os.killpg(process.pid, signal.SIGINT)
        err = process.communicate(timeout=120)[1]
    assert "Traceback" not in err
    assert process.returncode == 130


@pytest.mark.skipif(os.name != "posix", reason="needs signals and process groups")
@pytest.mark.parametrize(("how", "workers"), [("kill", 1), ("kill", 2), ("Ctrl-C", 2)])
def test_a_real_run_resumes(demo_locator, how, workers):
    count = 40 * FEWEST_ROWS
    write_calls(count)
    with running("in.csv", "-o", "out.csv", f"--workers={workers}") as process:
        if how == "kill":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGINT)
        # The workers share the pipe, so it closes only when they too have gone.
        err = process.communicate(timeout=120)[1]
    assert "Traceback" not in err
    assert process.returncode == (-signal.SIGKILL if how == "kill" else 130)
    assert not Path("out.csv").exists()

    err = run("batch", "in.csv", "-o", "out.csv", f"--workers={3 - workers}").err
    assert 0 < int(re.search(r"resuming after (\d+) of", err)[1]) < count
    rows = [row.values for row in read_table("out.csv")]
    assert [row.pop("id") for row in rows] == [f"{number:03}" for number in range(count)]
    assert float(rows[0]["lat"]) == demo_locator.locate(TEXTS[0], start="60.1712 24.9414").lat
    assert rows == (rows[: len(TEXTS)] * count)[:count]


@pytest.mark.parametrize(
    ("earlier", "options", "changed"),
    [
        ({"map": File(None, "another")}, [], "the map"),
        ({"model": File(None, "another")}, [], "the model"),
        ({"release": "0.0.1"}, [], "the release"),
        ({}, ["--top=0"], "an option"),
        ({}, ["--radius=100"], "an option"),
        ({}, ["--no-start"], "an option"),
        ({}, [], "the input"),
    ],
)
def test_a_change_starts_the_run_again(run_job, earlier, options, changed):
    with pytest.raises(StopError):
        run_job("out.jsonl", stop, **earlier)
    if changed == "the input":
        source, before = Path("in.csv"), Path("in.csv").stat()
        source.write_text(source.read_text().replace("Ateneum", "Kiasma "))
        os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (
        f"starting again, because {changed} changed"
        in run("batch", "in.csv", "-o", "out.jsonl", *options).err
    )
    run("batch", "in.csv", "-o", "whole.jsonl", *options)
    assert contents("out.jsonl") == contents("whole.jsonl")


@pytest.mark.parametrize("stage", ["Sorting", "Locating", "Writing"])
def test_an_input_that_changes_during_the_run_writes_nothing(run_job, stage):
    with pytest.raises(InputError, match="changed during the run"):
        run_job("out.csv", lambda: write_calls(ROWS - 1), stage)
    assert not Path("out.csv").exists()


def test_a_worker_refuses_another_map(run_job):
    with pytest.raises(InputError, match="has another map"):
        run_job("out.csv", stop, workers=2, map=File(str(DEMO_MAP), "another"))


def test_two_runs_cannot_write_one_output(run_job):
    refusals = []
    run_job("out.csv", lambda: refusals.append(refusal("batch", "in.csv", "-o", "out.csv")))
    assert "another run is writing" in refusals[0]
    assert read_table("out.csv").row_count == ROWS


@pytest.fixture
def saved_journal():
    Path("out.csv.partial").mkdir()
    return Path(
        shutil.copy(Path(__file__).parent / "data/journal-v1.sqlite", "out.csv.partial/answers.sqlite")
    )


@pytest.mark.usefixtures("saved_journal")
def test_a_journal_of_format_1_is_read():
    with open_journal(Path("out.csv"), {"the input": "abc"}) as journal:
        assert [journal.answer_to(row)["status"] for row in (0, 1)] == ["located", "error"]


def test_a_newer_or_damaged_journal_is_left_alone(saved_journal):
    with closing(sqlite3.connect(saved_journal)) as db:
        db.execute("PRAGMA user_version = 3")
    assert "newer release" in refusal("batch", "in.csv", "-o", "out.csv")
    saved_journal.write_text("not a database")
    assert "delete it" in refusal("batch", "in.csv", "-o", "out.csv")
    assert saved_journal.read_text() == "not a database"
