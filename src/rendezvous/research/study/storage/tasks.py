"""Who has been given what, and what there is to give."""

from __future__ import annotations

from typing import Any

from rendezvous.research.study.records import Task, TaskKind, TaskState
from rendezvous.research.study.storage.table import SqlTable

# Nobody meets a scenario twice: its writer has seen the goal, and its follower the names around it.
_UNMET = "NOT EXISTS (SELECT 1 FROM tasks WHERE participant = :participant AND tasks.scenario = {})"
_UNDESCRIBED = """scenarios s WHERE walk_m IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM descriptions INDEXED BY descriptions_by_scenario
    WHERE scenario = s.id AND state NOT IN ('discarded', 'missed'))"""
# Practice must not use up someone who could have followed the description in earnest.
_BANK = """descriptions d JOIN participants p ON p.id = d.writer
    WHERE (d.state = 'example' OR d.state = 'validated' AND d.pins_due = 0 AND p.qualified_at IS NOT NULL)"""
_HELD = "tasks WHERE state = 'open' AND due_at > :now"

# Each gives a scenario and a description. Scenarios go out in order, so one that has come back is first.
_OFFERS = {
    TaskKind.PRACTISE: f"""SELECT d.scenario, d.id FROM {_BANK} AND {_UNMET.format("d.scenario")}
        ORDER BY (SELECT count(*) FROM tasks WHERE description = d.id AND kind = 'practise'),
        d.origin = 'generated', d.id""",
    TaskKind.WRITE: f"""SELECT s.id, NULL FROM {_UNDESCRIBED} AND {_UNMET.format("s.id")}
        AND s.id NOT IN (SELECT scenario FROM {_HELD} AND kind = 'write')
        ORDER BY (SELECT max(count(*) + 1, :eager) FROM tasks WHERE scenario = s.id AND kind = 'write'),
        s.id""",
    TaskKind.FOLLOW: f"""SELECT d.scenario, d.id FROM descriptions d
        WHERE d.state IN ('following', 'validated') AND d.pins_due > 0 AND {_UNMET.format("d.scenario")}
        AND d.pins_due > (SELECT count(*) FROM {_HELD} AND kind = 'follow' AND description = d.id)
        ORDER BY d.id""",
}


class Tasks(SqlTable):
    def offer(self, participant: int, kind: TaskKind, *, eager: int) -> tuple[int, int | None] | None:
        """The scenario and the description of a task that is free, or that its holder has left too long.

        A scenario that `eager` writers have had comes after those that fewer have.
        """
        found = self._run(f"{_OFFERS[kind]} LIMIT 1", participant=participant, eager=eager).fetchone()
        return (found[0], found[1]) if found else None

    def add(
        self, key: str, participant: int, kind: TaskKind, offer: tuple[int, int | None], due_at: float
    ) -> Task:
        number = self._insert(
            "tasks",
            key=key,
            participant=participant,
            kind=kind,
            scenario=offer[0],
            description=offer[1],
            state=TaskState.OPEN,
            given_at=self._now,
            due_at=due_at,
        )
        return Task(number, key, participant, kind, *offer, TaskState.OPEN)

    def with_key(self, key: str) -> Task | None:
        return next(iter(self._where("key = :key", key=key)), None)

    def open_for(self, participant: int) -> Task | None:
        return next(iter(self._where("participant = :id AND state = 'open'", id=participant)), None)

    def open_like(self, task: Task) -> list[Task]:
        """The open tasks for the same work, the latest due first."""
        return self._where(
            "scenario = :scenario AND description IS :description AND kind = :kind AND state = 'open' "
            "ORDER BY due_at DESC",
            scenario=task.scenario,
            description=task.description,
            kind=task.kind,
        )

    def done_by(self, participant: int, kind: TaskKind) -> list[Task]:
        condition = "participant = :id AND kind = :kind AND state = 'done'"
        return self._where(condition, id=participant, kind=kind)

    def active_at(self, participant: int) -> list[float]:
        """When someone finished each task, from their last description on."""
        return self._column(
            """SELECT ended_at FROM tasks WHERE participant = :id AND state IN ('done', 'void')
            AND ended_at >= (SELECT coalesce(max(written_at), 0) FROM descriptions WHERE writer = :id)
            ORDER BY ended_at""",
            id=participant,
        )

    def hold(self, task: Task, due_at: float) -> None:
        self._update("tasks", task.id, due_at=due_at)

    def end(self, task: Task, state: TaskState, description: int | None = None) -> None:
        self._update(
            "tasks", task.id, state=state, ended_at=self._now, description=description or task.description
        )

    def void(self, task: Task) -> None:
        self._update("tasks", task.id, state=TaskState.VOID)

    @property
    def scenarios_left(self) -> int:
        return self._count(_UNDESCRIBED)

    @property
    def bank_size(self) -> int:
        return self._count(_BANK)

    def _where(self, condition: str, **values: Any) -> list[Task]:
        sql = f"SELECT id, key, participant, kind, scenario, description, state FROM tasks WHERE {condition}"
        return [
            Task(number, key, participant, TaskKind(kind), scenario, description, TaskState(state))
            for number, key, participant, kind, scenario, description, state in self._run(sql, **values)
        ]
