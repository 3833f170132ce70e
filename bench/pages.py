#!/usr/bin/env python3
"""Small files, then pages over 1,000,000 loads: at rest, and while large files come in."""

import statistics
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from tools import BEARER, HEADER, Client, apply_feed, report, run, seconds, signed_in, sql, write_day

FEEDS, FILES_EACH, VISITS = 8, 250, 40
PAGES = [
    "/",
    f"/?date={date.today() - timedelta(days=500)}",
    "/arrivals",
    "/arrivals?feed=small_3&status=QUARANTINED",
    "/arrivals?vendor=V7",
    f"/arrivals?date={date.today() - timedelta(days=900)}",
    "/arrivals?status=WITHDRAWN",
    "/reviews",
    "/open?kind=QUARANTINE&feed=small_3",
    "/open",
    "/alerts",
    "/calendar",
    "/calendar?offset=950",
    "/calendar?feed=small_3",
    "/feeds",
    "/audit",
    "/api/v1/loads?feed=small_3&after=900000",
    "/api/v1/loads?status=CORRECTION_PENDING",
    "/api/v1/changes?feed=small_3&after=800000",
    "/arrivals?q=v7_2025",
    "/arrivals?q=5feceb66ff",
]


def send_small_files(first: int, feed: int) -> None:
    client = Client()
    for number in range(first, first + FILES_EACH):
        day = date(2020, 1, 1) + timedelta(days=number // 10)
        rows = "".join(f"V{number % 10},{day},{number + 100}.{line}0,USD,{feed} {line}\n" for line in range(3))
        client.ask("POST", f"/api/v1/feeds/small_{feed}/arrivals?filename={number}.csv", BEARER, f"{HEADER}\n{rows}")


def send_at_once(first: int) -> None:
    with ThreadPoolExecutor(FEEDS) as senders:
        list(senders.map(partial(send_small_files, first), range(FEEDS)))


def small_files() -> None:
    for first, state in [(0, "in a new database"), (FILES_EACH, "once it has statistics")]:
        taken = seconds(partial(send_at_once, first))
        print(f"small files over {FEEDS} feeds, {state}: {FEEDS * FILES_EACH / taken:.0f} a second", flush=True)
        sql("ANALYZE")


def visit_all(client: Client, headers: dict[str, str], times: dict[str, list[float]]) -> None:
    for page in PAGES:
        times.setdefault(page, []).append(1000 * seconds(partial(client.ask, "GET", page, headers)))


def pages() -> None:
    sql(Path(__file__).with_name("manifest.sql").read_text())
    client = Client()
    headers = signed_in(client)
    calm: dict[str, list[float]] = {}
    busy: dict[str, list[float]] = {}
    for _ in range(VISITS):
        visit_all(client, headers, calm)
    beside: list[float] = []
    for day in [1, 2]:
        with ThreadPoolExecutor(1) as sender:
            intake = sender.submit(run, "loadgate", "submit", "vendor_settlement", write_day(day, rows=5_000_000))
            while not intake.done():
                visit_all(client, headers, busy)
                file = f"{HEADER}\nV1,{date(2025, 1, 1) + timedelta(days=len(beside))},{len(beside)}.50,USD,small\n"
                path = "/api/v1/feeds/vendor_settlement/arrivals"
                beside.append(seconds(partial(client.ask, "POST", path, BEARER, file)))
            intake.result()
    report("a small file into the same feed meanwhile", beside)
    print(f"{'milliseconds within which 95% answer':<46} at rest  during a large intake")
    for times in [calm, busy]:
        times["all of them"] = [taken for page in PAGES for taken in times[page]]
    for page in calm:
        at_rest, loaded = (statistics.quantiles(times[page], n=20, method="inclusive")[-1] for times in [calm, busy])
        print(f"{page:<46}{at_rest:8.0f}{loaded:8.0f}")


for number in range(FEEDS):
    apply_feed(f"small_{number}")
small_files()
pages()
