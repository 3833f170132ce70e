#!/usr/bin/env python3
"""Files past each default limit, against a server that may hold 1 GiB. Each must be refused, with its cause, within a minute."""

import gzip
import itertools
import os
import resource
import subprocess
import time
import zipfile
from collections.abc import Iterable

from tools import FEED_FILE, HEADER, SCRATCH, run, server_peak_mib

MIB = 1 << 20
MEMORY_CAP, SECONDS_CAP = 1024 * MIB, 60
FILE = SCRATCH / "file"
ROW = "V1,2026-05-30,1.00,USD,x\n"


def bomb(text: str, times: int) -> None:
    """Gzip members follow one another, so one is compressed and then repeated."""
    FILE.write_bytes(gzip.compress(f"{HEADER}\n".encode()) + gzip.compress(text.encode()) * times)


def archive(entries: Iterable[tuple[str, bytes, int]]) -> None:
    with zipfile.ZipFile(FILE, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for name, content, times in entries:
            with packed.open(name, "w", force_zip64=True) as entry:
                entry.writelines(itertools.repeat(content, times))


def refused(what: str, words: str) -> None:
    started, command = time.perf_counter(), ["loadgate", "submit", "--retries=0", "vendor_settlement", str(FILE)]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=SECONDS_CAP, check=False)
    if ran.returncode == 0 or words not in ran.stdout + ran.stderr:
        raise AssertionError(f"{what}: {ran}")
    print(f"{what:<44}{time.perf_counter() - started:6.1f} s   peak so far {server_peak_mib()} MiB", flush=True)


def main() -> None:
    resource.prlimit(int(os.environ["SERVER_PID"]), resource.RLIMIT_DATA, (MEMORY_CAP + 256 * MIB,) * 2)
    (SCRATCH / "feed.toml").write_text(FEED_FILE.read_text() + "[delivery]\nsplit = true\n")
    run("loadgate", "feed", "apply", "feed.toml")

    FILE.touch()
    os.truncate(FILE, 1024 * MIB + 1)
    refused("an arrival of over 1 GiB", "larger than 1 GiB")
    bomb("x" * MIB, 8)
    refused("a record of 8 MiB", "longer than 1 MiB")
    bomb("x," * 1001 + "\n", 1)
    refused("1,001 columns", "more than 1000 cells")
    bomb("".join(ROW.replace("V1", f"V{vendor}") for vendor in range(10_001)), 1)
    refused("10,001 slots", "more than 10000 slots")
    archive((f"{part}.csv", f"{HEADER}\n{ROW}".encode(), 1) for part in range(1001))
    refused("a zip of 1,001 parts", "more than 1000 files")
    FILE.write_bytes(gzip.compress(gzip.compress(gzip.compress(gzip.compress(ROW.encode())))))
    refused("archives within archives", "within archives")
    archive([("xl/workbook.xml", b"", 1), ("xl/sharedStrings.xml", b"<si/>" * MIB, 100)])
    refused("a workbook with 500 MiB of texts", "texts and styles unpack")
    archive([("xl/workbook.xml", b"", 1), ("xl/worksheets/sheet1.xml", bytes(MIB), 1025)])
    refused("a workbook with over 1 GiB of sheets", "sheets unpack")
    bomb("\n" * 16 * MIB, 6400)
    refused("a gzip of 100 GiB", "unpacks to more than 4 GiB")
    archive((f"{part}.csv", b"\n" * MIB, 1024) for part in range(5))
    refused("a zip of 5 GiB", "unpacks to more than 4 GiB")
    bomb("x\n" * MIB, 1000)
    refused("a gzip of 1,000,000,000 bad rows", "reading stopped here")
    bomb(ROW * 1_000_000, 21)
    refused("21,000,000 sound rows", "more than 20000000 rows")
    if server_peak_mib() * MIB > MEMORY_CAP:
        raise AssertionError("the server held more than its cap")


main()
