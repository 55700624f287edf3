"""What the organiser sets up: the study's name and map, its participants and its scenarios."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import Any

from rendezvous.geo import Bounds, Point
from rendezvous.research.study.records import MapRecord, Participant, Scenario, StudyRole
from rendezvous.research.study.storage.table import SqlTable


class StudySettings(SqlTable):
    def begin(self, name: str, area: Bounds) -> None:
        self._insert("study", name=name, area=json.dumps(area), created_at=self._now)

    @property
    def name(self) -> str:
        return str(self._column("SELECT name FROM study")[0])

    @property
    def created_at(self) -> float:
        return float(self._column("SELECT created_at FROM study")[0])

    @property
    def area(self) -> Bounds:
        return Bounds(*json.loads(self._column("SELECT area FROM study")[0]))

    @property
    def map(self) -> MapRecord:
        return MapRecord(
            *self._run("SELECT path, sha256, source, date FROM maps ORDER BY id DESC").fetchone()
        )

    def use_map(self, record: MapRecord) -> None:
        self._insert("maps", **asdict(record), used_from=self._now)

    def move_map(self, path: str) -> None:
        self._run("UPDATE maps SET path = :path WHERE id = (SELECT max(id) FROM maps)", path=path)


class Participants(SqlTable):
    def add(self, pseudonym: str, role: StudyRole) -> Participant:
        return self[self._insert("participants", pseudonym=pseudonym, role=role, invited_at=self._now)]

    def __getitem__(self, participant: int) -> Participant:
        return self._where("id = :id", id=participant)[0]

    def all(self) -> list[Participant]:
        return self._where("1")

    @property
    def organiser(self) -> Participant:
        return self._where("role = 'organiser'")[0]

    def called(self, pseudonym: str) -> Participant | None:
        return next(iter(self._where("pseudonym IN (upper(:name), lower(:name))", name=pseudonym)), None)

    def holding(self, token_sha256: str) -> Participant | None:
        return next(iter(self._where("token_sha256 = :digest", digest=token_sha256)), None)

    def token_sha256(self, participant: int) -> str:
        return str(self._column("SELECT token_sha256 FROM participants WHERE id = :id", id=participant)[0])

    def set_token(self, participant: int, token_sha256: str | None) -> None:
        self._update("participants", participant, token_sha256=token_sha256)

    def set_reviews_owed(self, participant: int, count: int) -> None:
        self._update("participants", participant, reviews_owed=count)

    def qualify(self, participant: int) -> None:
        self._update("participants", participant, qualified_at=self._now)

    def _where(self, condition: str, **values: Any) -> list[Participant]:
        rows = self._run(
            "SELECT id, pseudonym, role, token_sha256, qualified_at, reviews_owed "
            f"FROM participants WHERE {condition} ORDER BY id",
            **values,
        )
        return [
            Participant(number, pseudonym, StudyRole(role), token is not None, qualified_at is not None, owed)
            for number, pseudonym, role, token, qualified_at, owed in rows
        ]


class Scenarios(SqlTable):
    def add(self, scenario: Scenario) -> int:
        return self._insert(
            "scenarios",
            start_lat=scenario.start.lat,
            start_lon=scenario.start.lon,
            goal_lat=scenario.goal.lat,
            goal_lon=scenario.goal.lon,
            walk_m=scenario.walk_m,
            shown=scenario.shown and json.dumps(scenario.shown, separators=(",", ":")),
        )

    def __getitem__(self, scenario: int) -> Scenario:
        sql = "SELECT start_lat, start_lon, goal_lat, goal_lon, walk_m, shown FROM scenarios WHERE id = :id"
        *at, walk_m, shown = self._run(sql, id=scenario).fetchone()
        return Scenario(Point(*at[:2]), Point(*at[2:]), walk_m, shown and json.loads(shown))

    def ends(self) -> list[tuple[Point, Point]]:
        """The start and the goal of each."""
        rows = self._run("SELECT start_lat, start_lon, goal_lat, goal_lon FROM scenarios")
        return [(Point(*row[:2]), Point(*row[2:])) for row in rows]
