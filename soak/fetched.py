"""Statements that both servers fetch from a mailbox, which hands each out once."""

import itertools
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

from crowd import FEED, Crowd, settlement
from stand import Stand, wait_until


class Statements:
    def __init__(self, stand: Stand, folder: Path) -> None:
        self.stand, self.folder, self.days = stand, folder / "mailbox", 0
        self.folder.mkdir()
        with (folder / "bank.log").open("w") as log:
            command = [sys.executable, str(Path(__file__).with_name("bank.py")), str(self.folder), "sizes-off"]
            stand.processes["bank"] = subprocess.Popen(command, stdout=log, stderr=subprocess.DEVNULL)
        wait_until("the mailbox listens", lambda: "\n" in (folder / "bank.log").read_text())
        port, key = (folder / "bank.log").read_text().split()
        with stand.config.open("a") as config:
            config.write(f"[[inbox]]\nfeed = 'bank'\nsource = 'sftp://us@127.0.0.1:{port}'\n")
            config.write(
                f"sftp = {{ host_key = '{key}', password = 'sesame' }}\npoll_seconds = 1\nsettle_seconds = 0\n"
            )

    def put(self, crowd: Crowd) -> None:
        feed = FEED.read_bytes().replace(b"vendor_settlement", b"bank")
        wait_until("the feed exists", lambda: crowd.ask("sender", "PUT", "/feeds/bank", feed)[0] in (200, 201))
        for name in itertools.cycle(["stmt.csv", "stmt.csv", "other.csv"]):
            if crowd.is_over.wait(0.5):
                return
            (self.folder / "draft").write_bytes(settlement(0, date(2020, 1, 1) + timedelta(days=self.days), 3))
            (self.folder / "draft").rename(self.folder / f"{self.days:06}~{name}")
            self.days += 1

    def check(self) -> None:
        counted = "SELECT count(*), (SELECT count(*) FROM loadgate.downloads) FROM reporting.bank"
        wait_until("the mailbox is empty", lambda: not any(self.folder.iterdir()))
        wait_until(f"{self.days} statements count once", lambda: self.stand.sql(counted) == [f"{3 * self.days}|0"])
        print(f"{self.days} statements were handed out once, and each counts once")
