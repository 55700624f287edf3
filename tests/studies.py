"""A small study on a drawn town, and people who take part in it over HTTP."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from commands import run
from fastapi.testclient import TestClient
from json_lines import write_lines
from servers import MARKUP
from towns import draw_town

from rendezvous import Locator
from rendezvous.geo import Plane, Point
from rendezvous.research.study import people
from rendezvous.research.study.records import StudyRole
from rendezvous.research.study.routes.app import create_app
from rendezvous.research.study.storage.studyfile import StudyFile

DRAWING = """
+-------------------+-------------------+-------------------+
| c     n         l |  GGGGGGG     n    | n       r       d |
|                   |  GGGGGGG          |                   |
| n     n         b |             n     | n       n       n |
+-------------------+-------------------+-------------------+
| n       n       n | p       n       n | n       w       n |
|                   |                   |                   |
| s       n       n | n       n       x | n       n       e |
+-------------------+-------------------+-------------------+
"""
PLACES = {
    "l": {"amenity": "library", "name": "Quillon Library", "wikipedia": "en:Quillon Library"},
    "b": {"amenity": "bank", "name": "Zentro Bank", "brand": "Zentro", "operator": "Zentro Holdings"},
    "p": {
        "amenity": "pharmacy",
        "name": "Halvard Pharmacy",
        "addr:housenumber": "7",
        "addr:street": "Oak Street",
    },
    "c": {"amenity": "cafe", "name": "Brewmont"},
    "d": {"amenity": "cafe", "name": "Brewmont"},
    "e": {"amenity": "fast_food", "brand": "Fryzo"},
    "r": {"amenity": "restaurant", "name": "Kofoo", "cuisine": "korean", "clothes": "Kofoo aprons"},
    "w": {"amenity": "place_of_worship", "religion": "christian", "name": "St. Orlop"},
    "x": {"tourism": "museum", "name": f"Vexillum {MARKUP}"},
    "s": {"shop": "florist"},
    "n": {"amenity": "bench"},
    "G": {"leisure": "park", "name": "Tarragon Park"},
}
EXAMPLES = [
    ("Meet me at the library on Elm Street, east of you.", "s", "l"),
    ("I am at the pharmacy southeast of you, south of the park.", "c", "p"),
    ("Come to the museum, at the far end of the next block east.", "s", "x"),
]
TEXT = "Meet me here, in the middle of the block."


def studyton(folder):
    return draw_town(folder / "studyton.osm", DRAWING, PLACES)


def done(*arguments):
    result = run(*arguments)
    assert result.status == 0, result.err
    return result


def token_in(line):
    return line.strip().partition("#")[2]


def make_study(folder, town, *, scenarios=100, examples=EXAMPLES):
    """A study with the three examples, beside its map. Returns its path and its secret."""
    path, map_path, table = folder / "town.study", folder / "town.rvmap", folder / "examples.jsonl"
    done("map", "build", town.path, "-o", map_path)
    options = ["--scenarios", scenarios, "--examples", 0, "--seed", 1, "--name", "Studyton"]
    secret = token_in(done("study", "create", path, "--map", map_path, *options).out)
    rows = [{"text": text, "start": town.at(start), "goal": town.at(goal)} for text, start, goal in examples]
    if rows:
        done("study", "add-examples", path, write_lines(table, rows))
    return path, secret


def query(path, sql, *values):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(sql, values).fetchall()


def goal_of(path, key):
    """What only the study knows."""
    sql = "SELECT goal_lat, goal_lon FROM scenarios s JOIN tasks t ON t.scenario = s.id WHERE key = ?"
    return Point(*query(path, sql, key)[0])


def lines_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


class Site:
    """A served study, as its organiser uses it."""

    def __init__(self, client, path, secret):
        self.client, self.path, self.secret = client, path, secret

    def post(self, act, **fields):
        return self.client.post(f"/study/review/{act}", json={"secret": self.secret} | fields)

    def invite(self, role=StudyRole.WRITER):
        with StudyFile(self.path) as study, study.writing() as ledger:
            participant, token = people.invite(ledger, role)
        return Person(self, participant.pseudonym, token)

    def trainee(self, role=StudyRole.WRITER):
        person = self.invite(role)
        for _ in EXAMPLES:
            person.pin()
        return person

    def follower(self):
        return self.trainee(StudyRole.FOLLOWER)

    def qualified(self):
        """A qualified writer. Their descriptions from training are discarded, to be out of the way."""
        writer = self.trainee()
        for _ in range(3):
            writer.write()
            self.judge(True)
        for position in range(3):
            self.judge(False, self.description(writer=writer.pseudonym, position=position))
        query(self.path, "UPDATE participants SET reviews_owed = 0")
        query(self.path, "UPDATE verdicts SET made_at = -1")
        query(self.path, "UPDATE scenarios SET walk_m = NULL WHERE id IN (SELECT scenario FROM descriptions)")
        return writer

    def description(self, **choice):
        return ok(self.post("description", **(choice or {"state": "review"})))["description"]

    def latest(self):
        return self.description(position=0)

    def verdict(self, is_good, description, feedback="Noted."):
        fields = {"description": description["id"], "revision": description["revision"]}
        return self.post("verdict", is_good=is_good, feedback=feedback, **fields)

    def judge(self, is_good, description=None, feedback="Noted."):
        ok(self.verdict(is_good, description or self.description(), feedback))

    @property
    def progress(self):
        return ok(self.post("progress"))


class Person:
    def __init__(self, site, pseudonym, token):
        self.site, self.pseudonym, self.token = site, pseudonym, token

    def post(self, act, task=None, **fields):
        fields |= {"token": self.token} | ({"task": task["key"]} if task else {})
        # As a browser does, this escapes half a character rather than failing on it.
        headers = {"Content-Type": "application/json"}
        return self.site.client.post(f"/study/{act}", content=json.dumps(fields), headers=headers)

    def visit(self):
        return ok(self.post("next"))

    def task(self):
        return self.visit()["task"]

    def write(self, text=TEXT):
        task = self.task()
        ok(self.post("write", task, text=text))
        return task

    def pinning(self, task, off_m=0):
        """The response to a pin this far from the goal, towards the far end of the town."""
        goal = goal_of(self.site.path, task["key"])
        return self.post("pin", task, **Plane(goal).point(off_m if goal.lon < 11.006 else -off_m)._asdict())

    def pin(self, off_m=0):
        task = self.task()
        ok(self.pinning(task, off_m))
        return task

    def tiles(self, task):
        folder = f"/web/maps/{task['key']}"
        paths = ok(self.site.client.get(f"{folder}/view?west=-180&south=-90&east=179&north=90"))
        paths += [path.replace("full", "outline") for path in paths]
        return [feature for path in paths for feature in ok(self.site.client.get(f"{folder}/{path}"))]


@contextmanager
def serving_study(path, port=0):
    """The server's process and its address. It is killed at the end, as it may be at any time."""
    command = [sys.executable, "-m", "rendezvous", "study", "serve", path, "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("Serving"), line + process.stdout.read()
            yield process, re.search(r"http://\S+/", line)[0]
        finally:
            process.kill()


def exported(site, *options):
    rows, pins = site.path.with_name("rows.jsonl"), site.path.with_name("pins.json")
    done("study", "export", site.path, "-o", rows, "--pins", pins, *options)
    return lines_of(rows), lines_of(pins)


class Clock:
    now = 2e9

    def __call__(self):
        self.now += 0.001
        return self.now


@pytest.fixture(scope="module")
def town(folder):
    return studyton(folder)


@pytest.fixture(scope="module")
def blank(folder, town):
    return *make_study(folder, town), Locator.from_file(folder / "town.rvmap")


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def site(blank, clock, tmp_path):
    original, secret, locator = blank
    path = tmp_path / original.name
    shutil.copy(original, path)
    with StudyFile(path, clock) as study, TestClient(create_app(study, locator)) as client:
        yield Site(client, path, secret)


@pytest.fixture(scope="module")
def original(folder, town):
    return make_study(folder, town, scenarios=5)[0]


@pytest.fixture
def study(original, tmp_path):
    shutil.copy(original.with_suffix(".rvmap"), tmp_path)
    return Path(shutil.copy(original, tmp_path))


def scenarios_of(path):
    return [
        (walk_m, json.loads(shown))
        for walk_m, shown in query(path, "SELECT walk_m, shown FROM scenarios")
        if shown
    ]


def status(path):
    return done("study", "status", path, "--format", "json").json
