#!/usr/bin/env python3
"""Pages, views and one more file, over 100,000 loads and then over 1,000,000; and pages while large files come in."""

import re
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from tools import BEARER, HEADER, Client, apply_feed, report, run, seconds, signed_in, sql, write_day

FEEDS, VISITS = 8, 20
PAGES = [
    "/",
    f"/?date={date.today() - timedelta(days=50)}",
    "/arrivals",
    "/arrivals?feed=small_3&status=QUARANTINED",
    "/arrivals?vendor=V7",
    f"/arrivals?date={date.today() - timedelta(days=80)}",
    "/arrivals?status=WITHDRAWN",
    "/reviews",
    "/open?kind=QUARANTINE&feed=small_3",
    "/open",
    "/alerts",
    "/balances",
    "/calendar",
    "/calendar?offset=950",
    "/calendar?feed=small_3",
    "/feeds",
    "/audit",
    "/api/v1/loads?feed=small_3&after=150000",
    "/api/v1/loads?status=CORRECTION_PENDING",
    "/api/v1/changes?feed=small_3&after=80000",
    "/arrivals?q=v7_2026",
    "/arrivals?q=5feceb66ff",
]


VIEWS = {name: "business_date" for name in ["deliveries", "daily_totals", "balances", "manifest"]}
VIEWS["open_items"] = "first_day"
Times = dict[str, list[float]]


def add_history(first_day_back: int, last_day_back: int) -> None:
    script = Path(__file__).with_name("manifest.sql").read_text()
    sql(f"\\set first {first_day_back}\n\\set last {last_day_back}\n{script}")
    report("working all their days out", [seconds(wait_until_kept)])
    sql("VACUUM ANALYZE; CHECKPOINT")


def wait_until_kept() -> None:
    while sql("SELECT count(*) FROM loadgate.feeds WHERE loadgate.kept_through(id) IS NULL") != "0":
        time.sleep(0.1)


def visit_all(client: Client, headers: dict[str, str], times: Times) -> None:
    for page in PAGES:
        times.setdefault(page, []).append(1000 * seconds(partial(client.ask, "GET", page, headers)))


def query_views(times: Times) -> None:
    """Every column of every row, in one connection."""
    for view, column in VIEWS.items():
        for what, days in [("day", 1), ("month", 30)]:
            query = f"SELECT * FROM reporting.{view} WHERE {column} BETWEEN current_date - 40 AND current_date - 41 + {days};"
            said = sql(f"\\o /dev/null\n{query}\n\\timing on\n{query * VISITS}")
            times[f"reporting.{view}, one {what}"] = [float(taken) for taken in re.findall(r"Time: ([\d.]+)", said)]


def send_one_more(client: Client, vendors: range, times: Times) -> None:
    for vendor in vendors:
        file = f"{HEADER}\nV{vendor},{date.today()},{vendor * 138.5 + 50:.2f},USD,sale\n"
        work: dict[str, Callable[[], object]] = {
            "one more file": partial(client.ask, "POST", "/api/v1/feeds/small_3/arrivals", BEARER, file),
            "the list of open items right after it": partial(
                client.ask, "GET", "/api/v1/open-items?kind=REVIEW", BEARER
            ),
            "check": partial(run, "loadgate", "check", "small_4", f"--date={date.today() - timedelta(days=2)}"),
        }
        for what, step in work.items():
            times.setdefault(what, []).append(1000 * seconds(step))


def at_rest(client: Client, headers: dict[str, str], vendors: range) -> Times:
    times: Times = {}
    for _ in range(VISITS):
        visit_all(client, headers, times)
    query_views(times)
    send_one_more(client, vendors, times)
    return times


def during_large_files(client: Client, headers: dict[str, str]) -> Times:
    times: Times = {}
    beside = times.setdefault("one more file", [])
    for day in [1, 2]:
        with ThreadPoolExecutor(1) as sender:
            intake = sender.submit(run, "loadgate", "submit", "vendor_settlement", write_day(day, rows=5_000_000))
            while not intake.done():
                visit_all(client, headers, times)
                file = f"{HEADER}\nV1,{date.today() - timedelta(days=len(beside))},{len(beside)}.50,USD,small\n"
                path = "/api/v1/feeds/vendor_settlement/arrivals"
                beside.append(1000 * seconds(partial(client.ask, "POST", path, BEARER, file)))
            intake.result()
    return times


def main() -> None:
    for number in range(FEEDS):
        apply_feed(f"small_{number}")
    Client().ask("POST", "/api/v1/feeds/small_3/arrivals", BEARER, f"{HEADER}\nV124,{date.today()},1.00,USD,sale\n")
    headers = signed_in(Client())
    add_history(90, 1)
    columns = [at_rest(Client(), headers, range(VISITS))]
    add_history(900, 91)
    columns += [at_rest(Client(), headers, range(VISITS, 2 * VISITS)), during_large_files(Client(), headers)]
    print(f"{'ms: the median, and 95%':<52}{'100,000 loads':>16}{'1,000,000':>16}{'with large files':>18}")
    for what in columns[0]:
        figures = (times[what] for times in columns if what in times)
        cells = (
            f"{statistics.median(own):9.0f}{statistics.quantiles(own, n=20, method='inclusive')[-1]:7.0f}"
            for own in figures
        )
        print(f"{what:<52}{''.join(cells)}")


main()
