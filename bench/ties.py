#!/usr/bin/env python3
"""A tie between 100,000 slots and 1,000,000 bank rows, every one of which is a candidate."""

import time
from datetime import date, timedelta
from functools import partial

from tools import (
    BEARER,
    SCRATCH,
    Client,
    report,
    run,
    seconds,
    server_peak_mib,
    signed_in,
    sql,
    wait_for_search_filters,
)

DAYS, MERCHANTS, DAY_ROWS, ROUNDS = 1_000, 100, 1_000, 5
COLUMNS = """columns = [
  { name = "who", role = "vendor" }, { name = "day", role = "date" }, { name = "amount", role = "amount" }, %s]
[expect]
schedule = "none"
[delivery]
split = true
"""
BANK = 'name = "bank"\n' + COLUMNS % '{ name = "text" }'
PROCESSOR = 'name = "processor"\n' + COLUMNS % '{ name = "text", role = "batch" }' + 'slot = ["vendor", "batch"]\n'
TIE = '[[ties]]\nname = "payouts"\nto = "bank"\nreference = "text"\n'


def apply(toml: str) -> None:
    (SCRATCH / "feed.toml").write_text(toml)
    run("loadgate", "feed", "apply", "feed.toml")


def line(feed: str, day: int, row: int) -> str:
    """Half of the payouts are named at the bank, and one in a hundred never arrives."""
    start, cents, batch = date(2023, 1, 1) + timedelta(day), hash((day, row)) % 10**7 + 1, f"PO-{day}-{row}"
    if feed == "processor":
        return f"M{row},{start},{cents / 100:.2f},{batch}\n"
    text = f"PAYCO {batch}" if row < MERCHANTS // 2 else "transfer from a customer"
    return f"A,{start},{(cents + (row == MERCHANTS - 1)) / 100:.2f},{text}\n"


def send(client: Client, feed: str, days: range) -> None:
    rows = (line(feed, day, row) for day in days for row in range(DAY_ROWS if feed == "bank" else MERCHANTS))
    client.ask("POST", f"/api/v1/feeds/{feed}/arrivals", BEARER, "who,day,amount,text\n" + "".join(rows))


def wait_for(day: int) -> None:
    """These sums commit together with `reporting.ties`, and are cheaper to poll."""
    while not sql(f"SELECT 1 FROM loadgate.tie_days WHERE business_date = date '2023-01-01' + {day} LIMIT 1"):
        time.sleep(0.2)


def main() -> None:
    client = Client()
    apply(BANK)
    apply(PROCESSOR)
    for first in range(0, DAYS, 20):
        for feed in ("bank", "processor"):
            send(client, feed, range(first, first + 20))
    wait_for_search_filters()
    sql("VACUUM ANALYZE")
    days = iter(range(DAYS, DAYS + 2 * ROUNDS))
    alone = [seconds(partial(send, client, "bank", range(day, day + 1))) for day in [next(days) for _ in range(ROUNDS)]]
    report("a day's statement, without the tie", alone)
    apply(PROCESSOR + TIE)
    report("working the new tie out", [seconds(partial(wait_for, 0))])
    print(sql("SELECT state, count(*) FROM reporting.ties GROUP BY 1").replace("\n", ", "))
    intakes, effects = [], []
    for day in days:
        intakes.append(seconds(partial(send, client, "bank", range(day, day + 1))))
        effects.append(seconds(partial(wait_for, day)))
    report("a day's statement, with it", intakes, alone)
    report("until its effect shows", effects)
    cookie = signed_in(client)
    report("the Ties page", [seconds(partial(client.ask, "GET", "/ties", cookie)) for _ in range(20)])
    print("the server's peak:", server_peak_mib(), "MiB")


main()
