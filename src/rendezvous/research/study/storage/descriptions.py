"""What participants and the reviewer contribute: descriptions, pins and flags, and verdicts."""

from __future__ import annotations

from typing import Any, NamedTuple

from rendezvous.geo import Point
from rendezvous.research.study.records import Flag, Follow, Origin, Reason, State, Submission, Task, Verdict
from rendezvous.research.study.storage.table import SqlTable

# The follows that count: those made in earnest, by someone whose work stands.
_COUNTED = """follows f JOIN tasks t ON t.id = f.task JOIN descriptions d ON d.id = t.description
    WHERE t.kind = 'follow' AND t.state = 'done'"""
# The referrals that await a verdict, less those that a discarded person's pin or flag made.
_PENDING = """referrals r WHERE verdict IS NULL AND NOT EXISTS (
    SELECT 1 FROM follows f JOIN tasks t ON t.id = f.task WHERE f.id = r.follow AND t.state = 'void')"""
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

    def of(self, scenario: int) -> list[Submission]:
        return self._where("scenario = :scenario ORDER BY id", scenario=scenario)

    def written_at(self, writer: int) -> dict[int, float]:
        return dict(self._run("SELECT id, written_at FROM descriptions WHERE writer = :id", id=writer))

    def numbers(self, state: State | None, writer: int | None = None) -> list[int]:
        """Those in a state and by a writer: the latest first, but in turn for those in review.

        A description that was flagged after it was discarded is among both of those.
        """
        order = "ASC" if state is State.REVIEW else "DESC"
        return self._column(
            "SELECT id FROM descriptions WHERE (state = coalesce(:state, state) "
            f"OR :state = 'review' AND id IN (SELECT description FROM {_PENDING})) "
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
        sql = f"SELECT DISTINCT reason FROM {_PENDING} AND description = :id"
        return [*map(Reason, self._column(sql, id=description))]

    def last_follow_referred(self, writer: int, reason: Reason) -> int:
        sql = """SELECT coalesce(max(follow), 0) FROM referrals JOIN descriptions d ON d.id = description
            WHERE d.writer = :writer AND reason = :reason"""
        return int(self._column(sql, writer=writer, reason=reason)[0])

    def decide(self, description: int, verdict: Verdict) -> int:
        number = self._insert(
            "verdicts",
            description=description,
            is_good=verdict.is_good,
            feedback=verdict.feedback,
            made_at=self._now,
        )
        sql = "UPDATE referrals SET verdict = :verdict WHERE description = :id AND verdict IS NULL"
        self._run(sql, verdict=number, id=description)
        return number

    def withdraw(self, description: int, reason: Reason, verdict: int) -> None:
        """End a referral, which a verdict on another description has left with no cause."""
        sql = """UPDATE referrals SET verdict = :verdict
            WHERE description = :id AND reason = :reason AND verdict IS NULL"""
        self._run(sql, verdict=verdict, id=description, reason=reason)

    def verdicts(self, description: int) -> list[Verdict]:
        sql = "SELECT is_good, feedback FROM verdicts WHERE description = :id ORDER BY id"
        return [Verdict(bool(is_good), feedback) for is_good, feedback in self._run(sql, id=description)]

    def failed_at(self, writer: int) -> list[float]:
        """When each of a writer's descriptions that are now discarded became so."""
        sql = """SELECT min(made_at) FROM verdicts v JOIN descriptions d ON d.id = v.description
            WHERE d.writer = :writer
            AND NOT EXISTS (SELECT 1 FROM verdicts WHERE description = d.id AND is_good AND id >= v.id)
            GROUP BY d.id"""
        return self._column(sql, writer=writer)

    def revision(self, description: int) -> int:
        """A number that grows with each referral and each verdict."""
        tables = ("referrals", "verdicts")
        return sum(self._count(f"{table} WHERE description = :id", id=description) for table in tables)

    def latest_for(self, writer: int, most: int) -> list[int]:
        """The descriptions of a writer that were judged last."""
        sql = """SELECT d.id FROM verdicts v JOIN descriptions d ON d.id = v.description
            WHERE d.writer = :writer GROUP BY d.id ORDER BY max(v.id) DESC LIMIT :most"""
        return self._column(sql, writer=writer, most=most)
