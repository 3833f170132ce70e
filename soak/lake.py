"""A reader of the published copy, who must only ever see a state that once counted."""

import itertools
import threading
from decimal import Decimal

import duckdb
from stand import Stand, wait_until

# The loads of each commit are taken together.
CHANGES = """
SELECT at, load_id, counts, row_count, coalesce(amount_total, 0)
FROM loadgate.count_changes JOIN reporting.manifest USING (load_id)
WHERE manifest.feed = 'vendor_settlement' ORDER BY position"""
State = frozenset[tuple[int, int, Decimal]]


class Lake:
    def __init__(self, stand: Stand) -> None:
        self.stand, self.duckdb = stand, duckdb.connect(config={"threads": 1})
        self.seen: set[State] = set()
        self.feed = "vendor_settlement"
        self.manifest = stand.lake / self.feed / "manifest.parquet"
        wait_until("a manifest is published", self.manifest.exists)
        self.duckdb.execute(stand.loadgate("warehouse", "sql", self.feed, "--dialect=duckdb", f"--from={stand.lake}"))

    def read(self) -> State:
        query = f"SELECT load_id, count(*), sum(amount) FROM {self.feed} GROUP BY 1"
        while True:
            written = self.manifest.stat().st_mtime_ns
            try:
                return frozenset(self.duckdb.execute(query).fetchall())
            except duckdb.Error:
                # DuckDB opens the manifest twice, and fails if a new one comes in between.
                if self.manifest.stat().st_mtime_ns == written:
                    raise

    def poll(self, is_over: threading.Event) -> None:
        while not is_over.wait(0.3):
            self.seen.add(self.read())

    def check(self) -> None:
        states: list[State] = [frozenset()]
        changes = (line.split("|") for line in self.stand.sql(CHANGES) or [])
        for _, commit in itertools.groupby(changes, key=lambda change: change[0]):
            moved = frozenset((int(load), int(rows), Decimal(total)) for _, load, _, rows, total in commit)
            states.append(states[-1] ^ moved)
        if never := self.seen - set(states):
            raise AssertionError(f"a reader of the copy saw {len(never)} states that never counted")
        wait_until("the copy is current", lambda: self.read() == states[-1])
        print(self.stand.loadgate("publish", "--verify", f"--to={self.stand.lake}"))
        print(f"{len(self.seen)} states of the copy were read, and each once counted")
