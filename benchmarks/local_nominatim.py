"""A private Nominatim for geocoders.py: PostgreSQL on a Unix socket, with everything in one folder."""

import csv
import hashlib
import json
import os
import resource
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import psutil

from rendezvous.text.language import load_language

# The whole database fits in the buffers, and no import waits for the disk.
SETTINGS = {
    "listen_addresses": "",
    "shared_buffers": "512MB",
    "maintenance_work_mem": "1GB",
    "work_mem": "50MB",
    "random_page_cost": "1.0",
    "synchronous_commit": "off",
    "fsync": "off",
}
PREWARM = """
    CREATE EXTENSION IF NOT EXISTS pg_prewarm;
    SELECT sum(pg_prewarm(oid)) FROM pg_class WHERE relkind IN ('r', 'i', 't')
"""


class LocalNominatim:
    def __init__(self, folder):
        self.folder = folder.resolve()
        self._data = self.folder / "postgres"
        self._programs = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
        # PostgreSQL refuses to run as root.
        self._owner = "postgres" if os.geteuid() == 0 else None
        self.dsn = f"pgsql:dbname=nominatim;host={self._data};port=5432;user=postgres"

    @contextmanager
    def running(self):
        """The socket is in the data folder, which only its owner can enter."""
        if not (self._data / "PG_VERSION").exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            self._data.mkdir(0o700, exist_ok=True)
            if self._owner:
                shutil.chown(self._data, self._owner)
            self._control("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-sync")
        settings = SETTINGS | {"unix_socket_directories": self._data, "port": 5432}
        options = " ".join(f"-c {name}='{value}'" for name, value in settings.items())
        self._control("pg_ctl", "start", "--log", self._data / "server.log", "-o", options)
        try:
            self._server = psutil.Process(int((self._data / "postmaster.pid").read_text().split()[0]))
            yield self
        finally:
            self._control("pg_ctl", "stop", "--mode=fast")

    def imported(self, source):
        """What importing an OSM file cost. It is imported only if the folder does not hold it already."""
        record = self.folder / "import.json"
        identity = [hashlib.sha256(source.read_bytes()).hexdigest(), version("nominatim-db")]
        if not record.exists() or json.loads(record.read_text())["identity"] != identity:
            print("importing into Nominatim, which takes minutes", file=sys.stderr, flush=True)
            record.unlink(missing_ok=True)
            record.write_text(json.dumps({"identity": identity, **self._import(source.resolve())}))
        return json.loads(record.read_text())

    def warm(self):
        self._sql(PREWARM, "nominatim")

    def backends(self):
        """The processes that serve open connections."""
        return [child for child in self._server.children() if "[local]" in " ".join(child.cmdline())]

    def memory_mb(self):
        """What the server holds, with shared pages counted once."""
        return sum(each.memory_full_info().pss for each in [self._server, *self._server.children()]) / 1e6

    def _import(self, source):
        for statement in ("DROP DATABASE IF EXISTS nominatim", 'DROP USER IF EXISTS "www-data"'):
            self._sql(statement)
        self._sql('CREATE USER "www-data"')
        began, cpu_before = time.perf_counter(), self._cpu_s()
        self._nominatim("import", "--offline", "--osm-file", source)
        wall_s, cpu_s = time.perf_counter() - began, self._cpu_s() - cpu_before
        size_mb = int(self._sql("SELECT pg_database_size('nominatim')")) / 1e6
        self._nominatim("special-phrases", "--import-from-csv", self._write_phrases())
        self._sql("VACUUM ANALYZE", "nominatim")
        return {"wall_s": wall_s, "cpu_s": cpu_s, "size_mb": size_mb}

    def _write_phrases(self):
        """Our own words for kinds of place, so that Nominatim understands "coffee shop near Broadway"."""
        path = self.folder / "phrases.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["phrase", "class", "type", "operator"])
            for category in load_language().categories:
                for key, value in (tag.split("=") for tag in category.tags if "*" not in tag):
                    for word in dict.fromkeys([*category.words, value.replace("_", " ")]):
                        writer.writerows([[word, key, value, "-"], [f"{word} near", key, value, "near"]])
        return path

    def _cpu_s(self):
        """The processor time of the server and of the commands that have finished."""
        commands = resource.getrusage(resource.RUSAGE_CHILDREN)
        server = sum(sum(each.cpu_times()[:4]) for each in [self._server, *self._server.children()])
        return commands.ru_utime + commands.ru_stime + server

    def _control(self, program, *arguments):
        self._run(self._programs / program, "-D", self._data, *arguments, user=self._owner)

    def _sql(self, statement, database="postgres"):
        where = ["-h", self._data, "-p", "5432", "-U", "postgres", "-d", database]
        return self._run(self._programs / "psql", "-XAt", *where, "-c", statement)

    def _nominatim(self, *arguments):
        settings = os.environ | {"NOMINATIM_DATABASE_DSN": self.dsn}
        self._run(Path(sys.executable).with_name("nominatim"), *arguments, env=settings)

    def _run(self, *command, **options):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **options)
        if done.returncode:
            sys.exit(f"{command[0]} failed:\n{done.stderr[-2000:]}")
        return done.stdout
