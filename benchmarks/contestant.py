"""One geocoder in a process of its own, so that its memory, processor time and caches are its own.

geocoders.py runs `python contestant.py KIND SETTING...` and sends it a line of JSON for each question.
Each kind imports only what it needs, and gives a point and whether it stands by that.
"""

import json
import re
import sys
import time
from pathlib import Path


def rendezvous(map_path):
    from rendezvous import Locator

    locator = Locator.from_file(map_path)

    def answer(text, start):
        found = locator.locate(text, start=start)
        return None if found.lat is None else (found.lat, found.lon), found.status == "located"

    return answer


def t5(folder, map_path):
    from rendezvous.evaluation.datasets import Row
    from rendezvous.geo import Point
    from rendezvous.maps.mapfile import MapFile
    from rendezvous.research.paper.t5.predicting import load_system

    system = load_system(folder, MapFile(map_path))
    return lambda text, start: (system.predict([Row("", text, Point(*start), None)])[0], True)


def nominatim(dsn):
    """Through its Python library, which spares it a web server. The first query with a result answers."""
    from nominatim_api import NominatimAPI

    api = NominatimAPI(environ={"NOMINATIM_DATABASE_DSN": dsn})

    def answer(queries, box):
        for query in queries:
            if found := api.search(query, viewbox=box, bounded_viewbox=box is not None, max_results=1):
                return (found[0].lat, found[0].lon), True
        return None, False

    return answer


def peak_mb():
    """Unlike `getrusage`, this leaves out the parent's memory at the fork."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


def main(kind, *settings):
    answer = {"rendezvous": rendezvous, "t5": t5, "nominatim": nominatim}[kind](*settings)
    for line in sys.stdin:
        question = json.loads(line)
        wall, cpu = time.perf_counter(), time.process_time()
        point, is_claim = answer(*question)
        cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
        print(json.dumps([point, is_claim, wall, cpu, peak_mb()]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
