#!/usr/bin/env python3
"""Three-row files from eight senders, each to its own feed."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from functools import partial

from tools import BEARER, HEADER, Client, apply_feed, seconds, sql

FEEDS, FILES_EACH = 8, 250


def send_small_files(first: int, feed: int) -> None:
    client = Client()
    for number in range(first, first + FILES_EACH):
        day = date.today() - timedelta(days=51 - number // 10)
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


for number in range(FEEDS):
    apply_feed(f"small_{number}")
small_files()
