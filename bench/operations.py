#!/usr/bin/env python3
"""The long commands, over a year of one feed and over ten times as many vendors; and what that costs in disk."""

import os
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

from tools import BEARER, FEED_FILE, HEADER, SCRATCH, Client, report, run, seconds, sql, wait_for_search_filters

VENDORS, DAY_ROWS = 5, 200
MONTHS = {1: ("--from=2025-05-01", "--to=2025-05-31"), 10: ("--from=2025-07-01", "--to=2025-07-31")}
SIZES = """SELECT sum(pg_total_relation_size(oid)) FROM pg_class
           WHERE relkind = 'r' AND relnamespace::regnamespace::text IN ('loadgate', 'loadgate_rows')"""


def lines(vendors: range, day: date, rows: int = DAY_ROWS) -> str:
    return "".join(
        f"V{vendor},{day},{hash((vendor, day.toordinal(), row)) % 10**6 / 100:.2f},USD,order {day:%j}-{row} by c{row}x\n"
        for vendor in vendors
        for row in range(rows)
    )


def disk() -> int:
    wait_for_search_filters()
    run("loadgate", "open", "--kind=REVIEW")
    return int(sql(f"VACUUM ANALYZE; {SIZES}"))


def send_year(feed: str, vendors: range, rows: int, is_split: bool) -> int:
    """Returns the bytes that were sent."""
    client, sent = Client(), 0
    for day in (date(2025, 1, 1) + timedelta(days) for days in range(365)):
        for some in [vendors] if is_split else [range(vendor, vendor + 1) for vendor in vendors]:
            file = f"{HEADER}\n{lines(some, day, rows)}"
            client.ask("POST", f"/api/v1/feeds/{feed}/arrivals", BEARER, file)
            sent += len(file)
    return sent


def apply(name: str) -> None:
    settings = '[delivery]\nsplit = true\n[expect]\nschedule = "none"\n'
    (SCRATCH / "feed.toml").write_text(FEED_FILE.read_text().replace("vendor_settlement", name) + settings)
    run("loadgate", "feed", "apply", "feed.toml")


def commands(times: int) -> dict[str, Callable[[], object]]:
    (SCRATCH / "sample.csv").write_text(f"{HEADER}\n{lines(range(1), date(2025, 1, 1), 100_000 * times)}")
    loadgate = partial(partial, run, "loadgate")
    return {
        "verify": loadgate("verify"),
        "backup": loadgate("backup", f"{times}.dump"),
        "restore": loadgate("restore", f"{times}.dump", f"--data-dir=restored-{times}"),
        "closing a month": loadgate("period", "close", "year", *MONTHS[times], "--despite", "--comment=A benchmark"),
        "its pack, with the files": loadgate(
            "audit", "pack", "year", *MONTHS[times], "--files", f"--output={times}.zip"
        ),
        "feed init": loadgate("feed", "init", "sample.csv", "--json"),
        "finding a text to erase": loadgate("erase", "text", "--dry-run", stdin="order 100-7 by"),
        "finding card numbers": loadgate("erase", "cards", "--dry-run"),
        "erasing that text": partial(erase, f"order {100 + times}-7 by"),
    }


def erase(text: str) -> None:
    run("sh", "-c", "loadgate erase text --comment=Asked || [ $? = 4 ]", stdin=text)
    review = sql("SELECT max(id) FROM loadgate.reviews")
    run("env", f"LOADGATE_TOKEN={os.environ['SECOND_TOKEN']}", "loadgate", "review", "approve", review, "--version=1")


def main() -> None:
    run("loadgate", "user", "add", "second", "--role=engineer")
    os.environ["SECOND_TOKEN"] = run("loadgate", "token", "create", "second")
    apply("year")
    usual: dict[str, float] = {}
    for times, vendors in [(1, range(VENDORS)), (10, range(VENDORS, 10 * VENDORS))]:
        before = disk()
        sent = send_year("year", vendors, DAY_ROWS, is_split=True)
        rows = len(vendors) * 365 * DAY_ROWS
        print(f"{rows} more rows of {sent / rows:.0f} bytes take {(disk() - before) / rows:.0f} bytes each")
        for what, work in commands(times).items():
            taken = seconds(work)
            report(what, [taken], [usual[what]] if what in usual else None)
            usual[what] = taken
    apply("small")
    before = disk()
    send_year("small", range(VENDORS), 1, is_split=False)
    print(f"a file of one row takes {(disk() - before) / (365 * VENDORS):.0f} bytes")


main()
