"""Put a server under 32 concurrent clients on loopback, and compare it with the library.

Usage: python benchmarks/server.py MAP DESCRIPTIONS.jsonl [--rows N] [--rounds N]
Exits with 1 if an answer differs, a request fails, or memory grows. Needs the `server` and `dev` extras.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import psutil

from rendezvous import Locator, RendezvousError
from rendezvous.evaluation.datasets import read_rows

CLIENTS = 32
# Memory after the last round, over memory after the first, which fills the caches.
MOST_GROWTH = 1.1


def library_answer(locator, row):
    """What the server should send: a status and, for a usable row, the answer."""
    try:
        return 200, locator.locate(row.text, start=row.start).to_dict()
    except RendezvousError as error:
        return 400, {"message": str(error)}


def run_client(port, cases):
    """For each (row, expected): the status, whether the reply was as expected, and the seconds it took."""
    results = []
    with closing(HTTPConnection("127.0.0.1", port, timeout=300)) as connection:
        for row, expected in cases:
            began = time.perf_counter()
            body = json.dumps({"text": row.text, "start": row.start}).encode()
            connection.request("POST", "/v1/locate", body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            is_same = (response.status, json.load(response)) == expected
            results.append((response.status, is_same, time.perf_counter() - began))
    return results


def run_round(port, cases):
    with ThreadPoolExecutor(CLIENTS) as pool:
        shares = pool.map(lambda client: run_client(port, cases[client::CLIENTS]), range(CLIENTS))
        return [result for share in shares for result in share]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("map")
    parser.add_argument("data", help="descriptions on that map, as `rendezvous evaluate` reads them")
    parser.add_argument("--rows", type=int, help="use only the first N descriptions")
    parser.add_argument("--rounds", type=int, default=5, help="how often to send each description")
    options = parser.parse_args()

    rows = read_rows(options.data)[: options.rows]
    locator = Locator.from_file(options.map)
    began = time.process_time()
    cases = [(row, library_answer(locator, row)) for row in rows]
    library_s = time.process_time() - began

    results, megabytes = [], []
    command = [sys.executable, "-m", "rendezvous", "serve", "--map", options.map, "--port", "0"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.search(r":(\d+)/", server.stderr.readline())[1])
            idle_s = sum(server.cpu_times()[:2])
            for number in range(1, options.rounds + 1):
                began = time.perf_counter()
                results += run_round(port, cases)
                megabytes.append(server.memory_info().rss / 1e6)
                rate = len(rows) / (time.perf_counter() - began)
                print(f"round {number}: {rate:.0f} answers a second, {megabytes[-1]:.0f} MB", flush=True)
            server_s = (sum(server.cpu_times()[:2]) - idle_s) / options.rounds
        finally:
            server.terminate()

    statuses, sameness, seconds = zip(*results, strict=True)
    growth = megabytes[-1] / megabytes[0]
    print(f"{len(results):,} requests from {CLIENTS} clients, by status: {dict(Counter(statuses))}")
    print(f"answers unlike the library's: {sameness.count(False)} (target 0)")
    print(f"5xx: {sum(status >= 500 for status in statuses)} (target 0)")
    print(f"memory, last round over first: {growth:.2f} (target at most {MOST_GROWTH})")
    print(f"processor time, server over library: {server_s / library_s:.2f}")
    print(f"median wait: {1000 * statistics.median(seconds):.0f} ms")
    sys.exit(not all(sameness) or growth > MOST_GROWTH)


if __name__ == "__main__":
    main()
