#!/usr/bin/env python3
"""Work that must not grow faster than its job. Each case runs at one size and at ten times that."""

import json
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from functools import partial

from tools import BEARER, FEED_FILE, HEADER, SCRATCH, Client, report, run, seconds, server_peak_mib, signed_in, sql

FIRST_DAY = date(2026, 5, 1)
SPLIT = "[delivery]\nsplit = true\n"
client = Client()


def apply(name: str, more: str = "", change: Callable[[str], str] = str) -> None:
    (SCRATCH / "feed.toml").write_text(change(FEED_FILE.read_text().replace("vendor_settlement", name)) + more)
    run("loadgate", "feed", "apply", "feed.toml")


def send(feed: str, rows: Iterable[str], query: str = "", header: str = HEADER) -> float:
    body = "\n".join([header, *rows, ""])
    return seconds(partial(client.ask, "POST", f"/api/v1/feeds/{feed}/arrivals?{query}", BEARER, body))


def flat_fees(vendors: int) -> float:
    feed = f"fees_{vendors}"
    apply(feed, SPLIT)
    times = []
    for day in (FIRST_DAY + timedelta(days=days) for days in range(3)):
        lines = [(vendor, line) for vendor in range(vendors) for line in (1, 2, 7)]
        times.append(send(feed, (f"V{vendor},{day},{line}.50,USD,fee {line} of {day}" for vendor, line in lines)))
    return times[-1]


def many_slots(slots: int) -> float:
    feed = f"slots_{slots}"
    apply(feed, SPLIT)
    days = (FIRST_DAY + timedelta(days=days) for days in range(3))
    return max(send(feed, (f"V{slot},{day},{slot}.{day.day}7,USD,sale" for slot in range(slots))) for day in days)


def payouts_after(others: int) -> float:
    feed = f"payouts_{others}"
    by_batch = SPLIT + 'slot = ["vendor", "batch"]\n'
    apply(feed, by_batch, lambda text: text.replace('"description" }', '"description", role = "batch" }'))
    files = (range(first, first + 500) for first in range(0, others + 500, 500))
    rows = ([f"V1,{FIRST_DAY + timedelta(days=own // 25)},{own}.07,USD,P{own}" for own in file] for file in files)
    return [send(feed, file) for file in rows][-1]


def all_corrected(slots: int) -> float:
    feed = f"corrected_{slots}"
    apply(feed, SPLIT, lambda text: text.replace('"description" }', '"description", role = "key" }'))
    rows = [[f"V{slot},{FIRST_DAY},{slot}.{cents},USD,INV-{slot}" for slot in range(slots)] for cents in (10, 20)]
    taken = [send(feed, version) for version in rows][-1]
    review = sql("SELECT max(id) FROM loadgate.reviews")
    size = client.ask("GET", f"/reviews/{review}", signed_in(client)).headers["content-length"]
    print(f"the review of {slots} slots is a page of {size} bytes")
    return taken


def rivals(count: int) -> float:
    feed = f"rivals_{count}"
    apply(feed)
    taken = sum(send(feed, [f"V1,{FIRST_DAY},{amount}.00,USD,sale"]) for amount in range(count + 1))
    print(f"{count} reviews wrote {sql(f'SELECT count(*) FROM loadgate.audit_events WHERE feed = {feed!r}')} events")
    return taken


def dry_run_after_new_format(days: int) -> float:
    feed = f"formats_{days}"
    apply(feed)
    for day in (FIRST_DAY - timedelta(days=back) for back in range(days)):
        send(feed, (f"V1,{day},{row}.{day.day:02},USD,sale {day} {row}" for row in range(200)))
    apply(feed, change=lambda text: text.replace('role = "date"', 'role = "date", format = "%d.%m.%Y"'))
    return [send(feed, ["V1,02.05.2026,5.00,USD,sale"], "dry_run=true") for _ in range(2)][-1]


def download_wide_rows() -> None:
    apply("wide_rows")
    with (SCRATCH / "wide.csv").open("w") as file:
        print(HEADER, file=file)
        file.writelines(f"V1,{FIRST_DAY},{row}.07,USD,{row:x>1000000}\n" for row in range(1000))
    load = json.loads(run("loadgate", "submit", "wide_rows", "wide.csv", "--json"))["arrivals"][0]["loads"][0]["id"]
    before = server_peak_mib()
    taken = seconds(partial(client.ask, "GET", f"/api/v1/loads/{load}/rows", BEARER))
    report("1,000 rows of 1 MB, downloaded", [taken])
    print(f"the server's peak memory: {before} MiB before, {server_peak_mib()} MiB after")


def diff_of_strangers() -> None:
    names = [f"c{column}" for column in range(55)]
    columns = "".join(f'{{ name = "{name}" }},\n' for name in names)
    apply("strangers", change=lambda text: text.replace("\n]", f"\n{columns}]"))
    for side in "ab":
        cells = (",".join(f"{side}{row * column % 99_991}" for column in range(1, 57)) for row in range(38_000))
        rows = (f"V1,{FIRST_DAY},{row}.{ord(side)},USD,{rest}" for row, rest in enumerate(cells))
        send("strangers", rows, header=",".join([HEADER, *names]))
    page = f"/api/v1/reviews/{sql('SELECT max(id) FROM loadgate.reviews')}/diff"
    report("the diff of two unlike 15 MB files", [seconds(partial(client.ask, "GET", page, BEARER))])
    print(f"the server's peak memory: {server_peak_mib()} MiB")


CASES: list[tuple[str, Callable[[int], float], int]] = [
    ("vendors with one flat fee", flat_fees, 20),
    ("slots, the slowest of three files", many_slots, 500),
    ("payouts, and then a file of 500", payouts_after, 1000),
    ("keyed slots, all corrected", all_corrected, 300),
    ("reviews of one slot", rivals, 30),
    ("days, a dry run after a new format", dry_run_after_new_format, 20),
]
for what, work, size in CASES:
    small = work(size)
    report(f"{size} {what}", [small])
    report("ten times as many", [work(10 * size)], [small])
download_wide_rows()
diff_of_strangers()
