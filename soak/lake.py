"""A reader of the published Delta table, who must never fail, and only ever see a state that once counted."""

import itertools
import threading
from decimal import Decimal

import duckdb
from duckdb_extensions import import_extension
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
        self.table = stand.lake / "vendor_settlement"
        import_extension("delta", con=self.duckdb)
        wait_until("the table is published", lambda: any(self.table.glob("_delta_log/*.json")))

    def read(self) -> State:
        query = "SELECT load_id, count(*), sum(amount) FROM delta_scan(?) GROUP BY 1"
        return frozenset(self.duckdb.execute(query, [str(self.table)]).fetchall())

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
