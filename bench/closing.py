#!/usr/bin/env python3
"""Totals and searches over 40 feeds and 10,000,000 rows in twelve months."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tools import BEARER, FEED_FILE, HEADER, SCRATCH, Client, report, run, seconds, sql, wait_for_search_filters

FEEDS, DAYS_IN_A_MONTH, DAY_ROWS, VISITS = 40, 28, 745, 7
MONTH = "from=2025-06-01&to=2025-06-30"
QUESTIONS = {
    "a month's totals by vendor": f"totals?{MONTH}&by=vendor",
    "the same by another column": f"totals?{MONTH}&by=description",
    "a search for a key": "rows?q=INV7x2x14x300",
    "a search for an amount": "rows?q=4,210.50",
    "a search for words within a month": f"rows?q=rare+muller&{MONTH}",
}


def fill(feed: int) -> None:
    client = Client()
    for month in range(1, 13):
        rows = "".join(
            f"V{feed},2025-{month:02}-{day:02},{hash((feed, month, day, row)) % 10**6 / 100:.2f},USD,"
            f"card payment kind {row % 20},INV{feed}x{month}x{day}x{row}\n"
            for day in range(1, DAYS_IN_A_MONTH + 1)
            for row in range(DAY_ROWS)
        )
        client.ask("POST", f"/api/v1/feeds/feed_{feed}/arrivals", BEARER, f"{HEADER},invoice_number\n{rows}")


def main() -> None:
    text = FEED_FILE.read_text().replace("\n]", '\n{ name = "invoice_number", role = "key" },\n]')
    for feed in range(FEEDS):
        (SCRATCH / "feed.toml").write_text(
            text.replace("vendor_settlement", f"feed_{feed}") + "[delivery]\nsplit = true"
        )
        run("loadgate", "feed", "apply", "feed.toml")
    with ThreadPoolExecutor(2) as senders:
        report("taking the files in", [seconds(lambda: list(senders.map(fill, range(FEEDS))))])
    report("the rest of the search filters", [seconds(wait_for_search_filters)])
    sql("ANALYZE")
    print("rows that count:", sql("SELECT sum(row_count) FROM reporting.daily_totals"))
    print("search filters:", sql("SELECT pg_size_pretty(pg_total_relation_size('loadgate.search_filters'))"))
    client = Client()
    for what, path in QUESTIONS.items():
        report(what, [seconds(partial(client.ask, "GET", f"/api/v1/{path}", BEARER)) for _ in range(VISITS)])


main()
