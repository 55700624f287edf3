"""What participants and the reviewer contribute: descriptions, pins and flags, and verdicts."""

from __future__ import annotations

from typing import Any, NamedTuple

from rendezvous.geo import Point
from rendezvous.research.study.records import Flag, Follow, Origin, Reason, State, Submission, Task, Verdict
from rendezvous.research.study.storage.table import SqlTable

# The follows that count: those made in earnest, by someone whose work stands.
_COUNTED = """follows f JOIN tasks t ON t.id = f.task JOIN descriptions d ON d.id = t.description
    WHERE t.kind = 'follow' AND t.state = 'done'"""
_ANSWER = "lat, lon, error_m, flag, comment"


class Pin(NamedTuple):
    description: int
    follower: int
    point: Point
    error_m: float


class Descriptions(SqlTable):
    def add(self, scenario: int, writer: int, origin: Origin, text: str, pins_wanted: int) -> int:
        """The new description is held until its state is set."""
        return self._insert(
            "descriptions",
            scenario=scenario,
            writer=writer,
            origin=origin,
            text=text,
            pins_wanted=pins_wanted,
            written_at=self._now,
            state=State.REVIEW,
            pins_due=pins_wanted,
        )

    def set_state(self, description: int, state: State, pins_due: int) -> None:
        self._update("descriptions", description, state=state, pins_due=pins_due)

    def __getitem__(self, description: int) -> Submission:
        return self._where("id = :id", id=description)[0]

    def __contains__(self, description: int) -> bool:
        return bool(self._count("descriptions WHERE id = :id", id=description))

    def all(self) -> list[Submission]:
        return self._where("1 ORDER BY id")

    def by(self, writer: int) -> list[Submission]:
        return self._where("writer = :writer ORDER BY id", writer=writer)

    def numbers(self, state: State | None, writer: int | None) -> list[int]:
        """Those in a state and by a writer: the latest first, but in turn for those in review."""
        order = "ASC" if state is State.REVIEW else "DESC"
        return self._column(
            "SELECT id FROM descriptions WHERE state = coalesce(:state, state) "
            f"AND writer = coalesce(:writer, writer) ORDER BY id {order}",
            state=state,
            writer=writer,
        )

    @property
    def collected(self) -> int:
        """How many the participants have written."""
        return self._count("descriptions WHERE pins_wanted > 0")

    def _where(self, condition: str, **values: Any) -> list[Submission]:
        columns = "id, scenario, writer, origin, text, pins_wanted, state"
        sql = f"SELECT {columns} FROM descriptions WHERE {condition}"
        return [
            Submission(number, scenario, writer, Origin(origin), text, wanted, State(state))
            for number, scenario, writer, origin, text, wanted, state in self._run(sql, **values)
        ]


class Follows(SqlTable):
    def add(self, task: Task, follow: Follow) -> int:
        lat, lon = follow.pin or (None, None)
        return self._insert(
            "follows",
            task=task.id,
            lat=lat,
            lon=lon,
            error_m=follow.error_m,
            flag=follow.flag,
            comment=follow.comment,
        )

    def answer_to(self, task: Task) -> Follow:
        sql = f"SELECT {_ANSWER} FROM follows WHERE task = :task"
        return _follow(*self._run(sql, task=task.id).fetchone())

    def of(self, description: int) -> list[tuple[int, Follow]]:
        """Each follower of a description, with their pin or flag."""
        sql = f"SELECT participant, {_ANSWER} FROM {_COUNTED} AND d.id = :id ORDER BY f.id"
        return [(follower, _follow(*rest)) for follower, *rest in self._run(sql, id=description)]

    def pins(self) -> list[Pin]:
        sql = f"SELECT d.id, participant, lat, lon, error_m FROM {_COUNTED} AND flag IS NULL ORDER BY 1, f.id"
        return [
            Pin(description, follower, Point(lat, lon), error_m)
            for description, follower, lat, lon, error_m in self._run(sql)
        ]

    def errors_under(self, writer: int, *, after: int = 0) -> list[float]:
        """The errors of the pins of a writer's descriptions, later than the follow numbered `after`."""
        sql = f"SELECT error_m FROM {_COUNTED} AND flag IS NULL AND d.writer = :writer AND f.id > :after"
        return self._column(sql, writer=writer, after=after)


def _follow(lat: float, lon: float, error_m: float | None, flag: str | None, comment: str) -> Follow:
    return Follow(flag=Flag(flag), comment=comment) if flag else Follow(Point(lat, lon), error_m)


class Reviews(SqlTable):
    def refer(self, description: int, reason: Reason, follow: int | None = None) -> None:
        self._insert("referrals", description=description, reason=reason, follow=follow, made_at=self._now)

    def pending(self, description: int) -> list[Reason]:
        sql = "SELECT DISTINCT reason FROM referrals WHERE description = :id AND verdict IS NULL"
        return [*map(Reason, self._column(sql, id=description))]

    def last_follow_referred(self, writer: int, reason: Reason) -> int:
        sql = """SELECT coalesce(max(follow), 0) FROM referrals JOIN descriptions d ON d.id = description
            WHERE d.writer = :writer AND reason = :reason"""
        return int(self._column(sql, writer=writer, reason=reason)[0])

    def decide(self, description: int, verdict: Verdict) -> None:
        number = self._insert(
            "verdicts",
            description=description,
            is_good=verdict.is_good,
            feedback=verdict.feedback,
            made_at=self._now,
        )
        sql = "UPDATE referrals SET verdict = :verdict WHERE description = :id AND verdict IS NULL"
        self._run(sql, verdict=number, id=description)

    def verdict(self, description: int) -> Verdict | None:
        sql = "SELECT is_good, feedback FROM verdicts WHERE description = :id ORDER BY id DESC"
        found = self._run(sql, id=description).fetchone()
        return Verdict(bool(found[0]), found[1]) if found else None

    def revision(self, description: int) -> int:
        """A number that grows with each referral and each verdict."""
        tables = ("referrals", "verdicts")
        return sum(self._count(f"{table} WHERE description = :id", id=description) for table in tables)

    def latest_for(self, writer: int, most: int) -> list[tuple[str, Verdict]]:
        """The texts of a writer that were judged last, with the verdicts that stand."""
        rows = self._run(
            """SELECT d.text, is_good, feedback, max(v.id) AS latest
            FROM verdicts v JOIN descriptions d ON d.id = v.description
            WHERE d.writer = :writer GROUP BY d.id ORDER BY latest DESC LIMIT :most""",
            writer=writer,
            most=most,
        )
        return [(text, Verdict(bool(is_good), feedback)) for text, is_good, feedback, _ in rows]
