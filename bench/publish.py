#!/usr/bin/env python3
"""Publishing 10,000,000 rows in ten loads, beside a \\copy of the same view to CSV."""

import shutil
from functools import partial

from tools import SCRATCH, report, run, seconds, sql, wait_for_search_filters, write_day

ROUNDS = 3


def main() -> None:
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


main()
