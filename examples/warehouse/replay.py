"""Usage: replay.py spark|snowflake

Replays both incidents and a correction, and after each compares the warehouse's view with `reporting`.
It runs under scripts/with-server.
"""

import json
import logging
import os
import re
import subprocess
import sys
import warnings
from collections.abc import Callable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

EXAMPLES, LAKE = Path(__file__).resolve().parent.parent, Path(os.environ["LAKE"])
Ask = Callable[[str], Sequence[Sequence[Any]]]


def loadgate(*arguments: str | Path, token: str = os.environ["LOADGATE_TOKEN"]) -> str:
    ran = subprocess.run(
        ["loadgate", *arguments],
        env=os.environ | {"LOADGATE_TOKEN": token},
        capture_output=True,
        text=True,
        check=False,
    )
    if ran.returncode not in (0, 3, 4):
        raise RuntimeError(ran.stderr)
    return ran.stdout.strip()


def spark() -> Ask:
    from pyspark.sql import SparkSession

    session = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").getOrCreate()
    session.sparkContext.setLogLevel("OFF")
    return lambda statement: session.sql(statement).collect()


def snowflake() -> Ask:
    from fakesnow.instance import FakeSnow

    warnings.filterwarnings("ignore", module="fakesnow")
    logging.getLogger("sqlglot").setLevel(logging.ERROR)
    cursor = FakeSnow().connect(database="finance", schema="reporting").cursor()
    # fakesnow's COPY INTO does not find a temporary table, and lacks this option.
    unknown = re.compile(r"TEMPORARY |LOAD_UNCERTAIN_FILES = TRUE")
    return lambda statement: cursor.execute(unknown.sub("", statement)).fetchall()


def statements(dialect: str, feed: str) -> list[str]:
    return list(
        json.loads(loadgate("warehouse", "sql", feed, f"--dialect={dialect}", f"--from={LAKE}", "--json"))["statements"]
    )


def total(ask: Ask, feed: str) -> tuple[int, Decimal]:
    # Added up here, since fakesnow's sum() is a float.
    rows = ask(f"SELECT amount FROM {feed}")
    return len(rows), sum((row[0] for row in rows), Decimal())


def main(dialect: str) -> None:
    ask = {"spark": spark, "snowflake": snowflake}[dialect]()

    def compare(what: str, feed: str, day: str) -> None:
        loadgate("check", feed, "--date", day, "--published=lake", "--wait=1m")
        for statement in statements(dialect, feed):
            ask(statement)
        query = ["psql", "-XAt", loadgate("database-url"), "-c", f"SELECT count(*), sum(amount) FROM reporting.{feed}"]
        rows, amount = subprocess.run(query, capture_output=True, text=True, check=True).stdout.split("|")
        if total(ask, feed) != (int(rows), Decimal(amount)):
            raise AssertionError(f"{what}: {total(ask, feed)}, but reporting has {rows} rows and {amount}")
        print(f"{what}: {rows} rows and {amount.strip()}, as in reporting")

    loadgate("feed", "apply", EXAMPLES / "incidents/card_sales.toml")
    loadgate("submit", "card_sales", *[EXAMPLES / "incidents/card_sales_20241109.csv"] * 47)
    compare("Saturday's file, 47 times", "card_sales", "2024-11-09")
    feed, day, files = "vendor_settlement", "2026-05-30", EXAMPLES / "settlement"
    loadgate("submit", feed, files / "settlement.csv", files / "settlement-retry.csv")
    compare("A settlement and its retry", feed, day)
    loadgate("submit", feed, files / "settlement-correction.csv")
    compare("A correction that waits", feed, day)
    loadgate("user", "add", "second", "--role=reviewer")
    loadgate("review", "approve", "1", "--version=1", token=loadgate("token", "create", "second"))
    compare("The correction, approved", feed, day)

    before = total(ask, feed)
    extra = Path(os.environ["SCRATCH"]) / "next.csv"
    extra.write_text((files / "settlement.csv").read_text().replace(day, "2026-05-31").replace("2010", "2011"))
    loadgate("submit", feed, extra)
    loadgate("check", feed, "--date=2026-05-31", "--published=lake", "--wait=1m")
    part = max((LAKE / feed / "rows").iterdir(), key=lambda part: part.stat().st_mtime)
    hidden = part.rename(extra)
    try:
        for statement in statements(dialect, feed):
            ask(statement)
        shown = total(ask, feed)
    except Exception as error:
        if "names rows that are not here" not in str(error):
            raise
        shown = before
    if shown != before:
        raise AssertionError(f"a manifest that is ahead of its parts shows {shown}")
    hidden.rename(part)
    compare("A manifest that was ahead of its parts", feed, "2026-05-31")
    if dialect == "snowflake":
        ask(next(line for line in statements(dialect, feed) if "/rows/" in line) + " FORCE = TRUE")
        compare("Every part copied twice", feed, "2026-05-31")


main(*sys.argv[1:])
