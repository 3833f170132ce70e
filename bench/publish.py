#!/usr/bin/env python3
"""Publishing 10,000,000 rows in ten loads, beside a \\copy of the same view to CSV; and a copy of many payouts."""

import os
import shutil
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from tools import FEED_FILE, HEADER, SCRATCH, report, run, seconds, sql, wait_for_search_filters, write_day

ROUNDS = 3
READER = """
import time, duckdb, duckdb_extensions
duckdb_extensions.import_extension("delta")
for _ in range(5):
    began = time.perf_counter()
    duckdb.sql("SELECT sum(amount) FROM delta_scan('many/payouts') WHERE settlement_date = '2025-01-05'").fetchall()
    print(time.perf_counter() - began)"""


def send_payouts(numbers: range) -> None:
    rows = (f"V1,{date(2025, 1, 1) + timedelta(days=own // 25)},{own}.07,USD,P{own}\n" for own in numbers)
    (SCRATCH / "payouts.csv").write_text(f"{HEADER}\n{''.join(rows)}")
    run("loadgate", "submit", "payouts", "payouts.csv")


def many_payouts() -> None:
    feed = FEED_FILE.read_text().replace("vendor_settlement", "payouts")
    feed = feed.replace('"description" }', '"description", role = "batch" }')
    (SCRATCH / "feed.toml").write_text(f"{feed}[delivery]\nsplit = true\nslot = ['vendor', 'batch']\n")
    run("loadgate", "feed", "apply", "feed.toml")
    publish = partial(run, "loadgate", "publish", "--to=many", "--feed=payouts")
    sent = 0
    for count in (1_000, 10_000):
        for first in range(sent, count, 500):
            send_payouts(range(first, min(first + 500, count)))
        report(f"publishing up to {count} payouts", [seconds(publish)])
        changes = []
        for sent in range(count + 1, count + ROUNDS + 1):
            send_payouts(range(sent - 1, sent))
            changes.append(seconds(publish))
        report("publishing one more", changes)
        python = Path(os.environ["LOADGATE_TOOLS"]) / "delta/bin/python"
        report("one day's sum by DuckDB's Delta reader", [float(line) for line in run(python, "-c", READER).split()])


def many_rows() -> None:
    for day in range(1, 11):
        run("loadgate", "submit", "vendor_settlement", write_day(day))
    wait_for_search_filters()
    sql("VACUUM ANALYZE; CHECKPOINT")
    copies, publishings = [], []
    publish = partial(run, "/usr/bin/time", "--format=%M", "--output=peak", "loadgate", "publish", "--to=lake")
    for _ in range(ROUNDS):
        copies.append(seconds(partial(sql, r"\copy (TABLE reporting.vendor_settlement) TO out.csv (FORMAT csv)")))
        (SCRATCH / "out.csv").unlink()
        shutil.rmtree(SCRATCH / "lake", ignore_errors=True)
        publishings.append(seconds(publish))
    report(r"\copy to CSV", copies)
    report("publish", publishings, copies)
    print("its peak:", int((SCRATCH / "peak").read_text()) // 1024, "MiB")
    report("publish --verify", [seconds(partial(publish, "--verify"))])


many_rows()
many_payouts()
