#!/usr/bin/env python3
"""Day 30 of a month-to-date feed: 3,000,000 rows, 100,000 of them new."""

from tools import FEED_FILE, HEADER, SCRATCH, apply_feed, report, run, seconds, sql, write_day

ROUNDS = 3
DAY_ROWS = 100_000


def main() -> None:
    days = []
    for day in range(1, 31):
        days.append((SCRATCH / write_day(day, DAY_ROWS)).read_text().split("\n", 1)[1])
    for name, rows in [("before.csv", days[:29]), ("month.csv", days), ("new.csv", days[29:])]:
        (SCRATCH / name).write_text(HEADER + "\n" + "".join(rows))
    aims, times = [], []
    for number in range(ROUNDS):
        apply_feed(f"alone_{number}")
        feed = f"growing_{number}"
        text = FEED_FILE.read_text().replace("vendor_settlement", feed)
        (SCRATCH / "growing.toml").write_text(text + '[delivery]\npattern = "growing"\n')
        run("loadgate", "feed", "apply", "growing.toml")
        run("loadgate", "submit", feed, "before.csv")
        # Other bytes each round, so that they have to be stored.
        with (SCRATCH / "month.csv").open("a") as month:
            month.write("\n")
        aims.append(
            time_of("fingerprint", "--feed", "growing.toml", "month.csv")
            + time_of("submit", f"alone_{number}", "new.csv")
        )
        times.append(time_of("submit", feed, "month.csv"))
    report("fingerprint, and submit of the new rows alone", aims)
    report("submit of day 30", times, aims)
    print("rows stored:", sql("SELECT count(*) FROM loadgate_rows.growing_0"))


def time_of(*arguments: str) -> float:
    return seconds(lambda: run("loadgate", *arguments))


main()
