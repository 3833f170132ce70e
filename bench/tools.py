"""What the benchmarks share. They run under scripts/with-server."""

import http.client
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

SCRATCH = Path(os.environ["SCRATCH"])
FEED_FILE = Path(__file__).resolve().parent.parent / "examples/settlement/feed.toml"
HEADER = "vendor_id,settlement_date,amount,currency_code,description"
LACKING_FILTERS = """SELECT count(*) FROM loadgate.loads WHERE loadgate.stores_rows(status) AND row_count > 0
                     AND NOT EXISTS (SELECT FROM loadgate.search_filters WHERE load_id = id)"""
BEARER = {"Authorization": f"Bearer {os.environ['LOADGATE_TOKEN']}"}


def run(*command: str | Path, stdin: str = "") -> str:
    return subprocess.run(
        command, input=stdin, stdout=subprocess.PIPE, text=True, check=True, cwd=SCRATCH
    ).stdout.strip()


@cache
def database_url() -> str:
    return run("loadgate", "database-url")


def sql(script: str) -> str:
    return run("psql", "-XAtq", "--set=ON_ERROR_STOP=1", database_url(), stdin=script)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def report(what: str, times: list[float], base: list[float] | None = None) -> None:
    ratio = f"  {statistics.median(times) / statistics.median(base):5.2f} times" if base else ""
    print(f"{what:<46}{statistics.median(times):7.3f} s  ({min(times):.3f} to {max(times):.3f}){ratio}", flush=True)


def apply_feed(name: str, keyed: bool = False) -> None:
    key = '{ name = "invoice_number", role = "key" },\n' if keyed else ""
    text = FEED_FILE.read_text().replace("vendor_settlement", name).replace("\n]", f"\n{key}]")
    (SCRATCH / "feed.toml").write_text(text)
    run("loadgate", "feed", "apply", "feed.toml")


def write_day(day: int, rows: int = 1_000_000, keyed: bool = False) -> str:
    """A day of May 2026 with random amounts and distinct descriptions. Returns the file's name."""
    key_header, key = (",invoice_number", f",INV-{day}-%d") if keyed else ("", "")
    program = f"""BEGIN {{
        srand({day}); print "{HEADER}{key_header}" >"day.csv"
        for (row = 0; row < {rows}; row++)
            printf "VND-4182,2026-05-{day:02},%.2f,USD,usage settlement %d{key}\\n", rand() * 10000, row, row >"day.csv"
    }}"""
    run("awk", program)
    run("sync", "day.csv")
    return "day.csv"


def wait_for_search_filters() -> None:
    while sql(LACKING_FILTERS) != "0":
        time.sleep(1)


def server_peak_mib() -> int:
    status = Path(f"/proc/{os.environ['SERVER_PID']}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) // 1024


class Client:
    def __init__(self) -> None:
        self.connection = http.client.HTTPConnection(urlsplit(os.environ["LOADGATE_URL"]).netloc)

    def ask(self, method: str, path: str, headers: dict[str, str], body: str = "") -> http.client.HTTPResponse:
        self.connection.request(method, path, body.encode() or None, headers)
        response = self.connection.getresponse()
        text = response.read()
        if response.status >= 400:
            raise RuntimeError(f"{path} answered {response.status}: {text[:300]!r}")
        return response


def signed_in(client: Client) -> dict[str, str]:
    run("loadgate", "user", "password", "runner", "--password-stdin", stdin="a-benchmark")
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    cookie = client.ask("POST", "/sign-in", form, "name=runner&password=a-benchmark").headers["set-cookie"]
    return {"Cookie": cookie.split(";")[0], **BEARER}
