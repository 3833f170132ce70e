#!/usr/bin/env python3
"""Large files, beside DuckDB and psql's \\copy, with durability on. Each figure is the median of its rounds."""

from functools import partial

from tools import (
    FEED_FILE,
    SCRATCH,
    apply_feed,
    report,
    run,
    seconds,
    server_peak_mib,
    sql,
    wait_for_search_filters,
    write_day,
)

ROUNDS = 5
RECIPE = """
    SELECT sha256(string_agg(row_hash, '|' ORDER BY row_hash)) FROM (
        SELECT sha256(concat_ws('|', vendor_id, settlement_date, amount, currency_code, description)) AS row_hash
        FROM read_csv('day.csv', types = {'amount': 'DECIMAL(18, 2)'}))"""
COLUMNS = "vendor text, day date, amount numeric, currency text, description text"


def settled(*command: str, stdin: str = "") -> float:
    """So that nothing pays for what was written before it."""
    wait_for_search_filters()
    sql("VACUUM ANALYZE; CHECKPOINT")
    return seconds(partial(run, *command, stdin=stdin))


def bare_copy(columns: str) -> float:
    wait_for_search_filters()
    sql(f"CREATE TABLE bare ({columns}); CHECKPOINT")
    taken = seconds(lambda: sql(r"\copy bare FROM day.csv CSV HEADER"))
    sql("DROP TABLE bare")
    return taken


def submit(feed: str) -> float:
    return settled("loadgate", "submit", feed, "day.csv")


def fingerprints() -> None:
    duckdb = partial(run, "duckdb", "-noheader", "-list", stdin=RECIPE)
    loadgate = partial(run, "loadgate", "fingerprint", "--feed", FEED_FILE, write_day(1))
    if not loadgate().startswith(duckdb()):
        raise RuntimeError("DuckDB and Loadgate give different fingerprints")
    theirs, ours = zip(*[(seconds(duckdb), seconds(loadgate)) for _ in range(ROUNDS)], strict=True)
    report("fingerprint", list(ours))
    report("the same in DuckDB", list(theirs), list(ours))


def keyless() -> None:
    copies, firsts, retries, resends = [], [], [], []
    for day in range(1, ROUNDS + 1):
        write_day(day)
        copies.append(bare_copy(COLUMNS))
        firsts.append(submit("vendor_settlement"))
        retries.append(submit("vendor_settlement"))
        header, *rows = (SCRATCH / "day.csv").read_text().splitlines(keepends=True)
        (SCRATCH / "day.csv").write_text("".join([header, *reversed(rows)]))
        run("sync", "day.csv")
        resends.append(submit("vendor_settlement"))
    report(r"\copy", copies)
    report("submit", firsts, copies)
    report("a retry with the same bytes", retries, copies)
    report("a resend in another order", resends, copies)
    print(f"the server's peak memory: {server_peak_mib()} MiB")
    write_day(ROUNDS + 1, rows=10_000_000)
    report(r"\copy of ten times the rows", [bare_copy(COLUMNS)], copies)
    report("submit of ten times the rows", [submit("vendor_settlement")], firsts)
    print(f"the server's peak memory: {server_peak_mib()} MiB")


def keyed() -> None:
    apply_feed("keyed", keyed=True)
    for day in range(1, 8):
        run("loadgate", "submit", "keyed", write_day(day, keyed=True))
    copies, firsts = [], []
    for day in range(8, 11):
        write_day(day, keyed=True)
        copies.append(bare_copy(f"{COLUMNS}, invoice text"))
        firsts.append(submit("keyed"))
    report(r"\copy, with a key", copies)
    report("submit, with a key and a week of history", firsts, copies)


def one_days_sum() -> None:
    for day in range(ROUNDS + 2, 12):
        run("loadgate", "submit", "vendor_settlement", write_day(day))
    sql("""CREATE TABLE plain AS SELECT vendor_id, settlement_date, amount, currency_code, description
           FROM loadgate_rows.vendor_settlement;
           CREATE INDEX ON plain (settlement_date); VACUUM ANALYZE; CHECKPOINT""")
    plain, view = (
        partial(sql, f"SELECT sum(amount) FROM {source} WHERE settlement_date = '2026-05-03'")
        for source in ["plain", "reporting.vendor_settlement"]
    )
    if plain() != view():
        raise RuntimeError("the view and the plain table give different sums")
    theirs, ours = zip(*[(seconds(plain), seconds(view)) for _ in range(3 * ROUNDS)], strict=True)
    report(f"one day of {sql('SELECT count(*) FROM plain')} rows, in a plain table", list(theirs))
    report("the same through reporting", list(ours), list(theirs))


fingerprints()
keyless()
keyed()
one_days_sum()
