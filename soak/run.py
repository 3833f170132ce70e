#!/usr/bin/env python3
"""Usage: run.py BINARY KILLS

Two servers on one database take files and approvals, empty a mailbox and publish, while they and PostgreSQL are killed and their disk fills up.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

from crowd import Crowd
from fetched import Statements
from lake import Lake
from stand import Stand, wait_until

KILLS_PER_FULL_DISK = 25
# The small disk is mounted where no other process sees it, and goes when this one does.
UNSHARE = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"])]


def is_ready(port: int) -> bool:
    try:
        return bool(build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/readyz", timeout=10).status == 200)
    except URLError:
        return False


def torment(stand: Stand, crowd: Crowd, work: list[Future[None]], kills: int, can_mount: bool) -> None:
    def let_work_go_on() -> None:
        """No server is started here, so each has found the database again by itself."""
        wait_until("both servers are ready", lambda: all(map(is_ready, stand.ports)))
        goal = len(crowd.acknowledged) + 8
        wait_until("files are acknowledged", lambda: len(crowd.acknowledged) >= goal or any(job.done() for job in work))
        for job in filter(Future.done, work):
            job.result()
        time.sleep(random.random() / 10)

    for kill in range(kills):
        let_work_go_on()
        victim = ["postgres", "server 0", "postgres", "server 1"][kill % 4]
        stand.kill(victim)
        crowd.tally[f"kills of {victim}"] += 1
        if victim == "postgres":
            stand.revive_postgres()
        else:
            stand.start_server(int(victim[-1]))
        if can_mount and kill % KILLS_PER_FULL_DISK == 1:
            let_work_go_on()
            ballast = stand.fill_disk()
            for _ in range(10):
                stand.fill_disk()
                time.sleep(0.2)
            ballast.unlink()
            crowd.tally["full disks"] += 1
            stand.revive_postgres()
    let_work_go_on()


def check(stand: Stand, crowd: Crowd) -> None:
    stored = stand.sql("SELECT id, filename, file_sha256 FROM loadgate.arrivals WHERE origin <> 'inbox'") or []
    if sorted(stored) != sorted(crowd.acknowledged):
        raise AssertionError(f"stored and acknowledged arrivals differ: {set(stored) ^ set(crowd.acknowledged)}")
    if lost := set(crowd.approved) - set(stand.sql("SELECT id FROM loadgate.reviews WHERE state = 'APPROVED'") or []):
        raise AssertionError(f"these approvals were acknowledged, and are lost: {lost}")
    if (
        stand.sql(
            "SELECT 1 FROM reporting.manifest WHERE status = 'ACCEPTED' GROUP BY feed, vendor, business_date HAVING count(*) > 1"
        )
        != []
    ):
        raise AssertionError("a slot counts twice")
    print(stand.loadgate("verify"))
    print(f"{len(stored)} arrivals and {len(crowd.approved)} approvals were acknowledged, and all survived")
    for what, times in sorted(crowd.tally.items()):
        print(f"{times} {what}")


def main(binary: str, kills: str, *flags: str) -> None:
    can_mount = "--unshared" in flags
    if not can_mount:
        if (
            subprocess.run(
                [*UNSHARE, "mount", "-t", "tmpfs", "soak", "/mnt"], capture_output=True, check=False
            ).returncode
            == 0
        ):
            os.execvp(UNSHARE[0], [*UNSHARE, sys.executable, *sys.argv, "--unshared"])
        print("This machine lets no process mount a disk of its own, so the disk will NOT be filled.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        stand = Stand(Path(binary).resolve(), Path(folder), can_mount)
        try:
            statements = Statements(stand, Path(folder))
            stand.set_up()
            crowd = Crowd(stand)
            lake = Lake(stand)
            roles = (
                [crowd.send] * 3 + [crowd.review] * 2 + [crowd.read, crowd.cut_off, lambda: lake.poll(crowd.is_over)]
            )
            with ThreadPoolExecutor(len(roles) + 1) as threads:
                work = [threads.submit(role) for role in roles]
                work.append(threads.submit(statements.put, crowd))
                try:
                    torment(stand, crowd, work, int(kills), can_mount)
                finally:
                    crowd.is_over.set()
            for job in work:
                job.result()
            statements.check()
            check(stand, crowd)
            lake.check()
        except BaseException:
            print(*(Path(folder) / "log").read_text().splitlines()[-40:], sep="\n", file=sys.stderr)
            raise
        finally:
            stand.stop()
            if can_mount:
                subprocess.run(["umount", "--lazy", stand.disk], check=False)


main(*sys.argv[1:])
