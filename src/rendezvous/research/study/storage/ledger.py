"""A study's tables, as one transaction sees them."""

from __future__ import annotations

import sqlite3

from rendezvous.research.study.storage.descriptions import Descriptions, Follows, Reviews
from rendezvous.research.study.storage.setting import Participants, Scenarios, StudySettings
from rendezvous.research.study.storage.tasks import Tasks


class Ledger:
    def __init__(self, db: sqlite3.Connection, now: float) -> None:
        self.now = now
        self.settings = StudySettings(db, now)
        self.participants = Participants(db, now)
        self.scenarios = Scenarios(db, now)
        self.tasks = Tasks(db, now)
        self.descriptions = Descriptions(db, now)
        self.follows = Follows(db, now)
        self.reviews = Reviews(db, now)
