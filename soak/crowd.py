"""Senders, reviewers and a reader, who go on through every fault and remember what they were told."""

import hashlib
import http.client
import json
import random
import socket
import threading
import time
import uuid
from collections import Counter
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from stand import Stand

FEED = Path(__file__).resolve().parent.parent / "examples/settlement/feed.toml"
ARRIVALS = "/feeds/vendor_settlement/arrivals"
# A slot's file comes in these sizes. Each row's amount is the size, so a slot's sum tells which one counts.
SIZES = [3, 40, 41, 1500]
ARRIVALS_PER_DAY = 25


def settlement(vendor: int, day: date, size: int) -> bytes:
    rows = [f"V{vendor},{day},{size}.00,USD,{vendor} {day} line {line}\n" for line in range(size)]
    return (
        "vendor_id,settlement_date,amount,currency_code,description\n" + "".join(random.sample(rows, size))
    ).encode()


class Crowd:
    def __init__(self, stand: Stand) -> None:
        self.stand, self.is_over = stand, threading.Event()
        self.tokens: dict[str, str] = {}
        for name, role in [("sender", "engineer"), ("reviewer", "reviewer")]:
            stand.loadgate("user", "add", name, "--role", role)
            self.tokens[name] = stand.loadgate("token", "create", name)
        self.ask("sender", "PUT", "/feeds/vendor_settlement", FEED.read_bytes())
        self.acknowledged: list[str] = []
        self.approved: list[str] = []
        self.tally: Counter[str] = Counter()

    def ask(self, user: str, method: str, path: str, body: bytes = b"", key: str = "") -> tuple[int, Any]:
        """Status 0 if the connection failed."""
        connection = http.client.HTTPConnection("127.0.0.1", random.choice(self.stand.ports), timeout=90)
        try:
            connection.request(
                method, f"/api/v1{path}", body, {"Authorization": f"Bearer {self.tokens[user]}", "Idempotency-Key": key}
            )
            response = connection.getresponse()
            return response.status, json.loads(response.read())
        except (OSError, http.client.HTTPException):
            return 0, None
        finally:
            connection.close()

    def send(self) -> None:
        while not self.is_over.is_set():
            day = date(2020, 1, 1) + timedelta(days=len(self.acknowledged) // ARRIVALS_PER_DAY)
            file, key = settlement(random.randrange(2), day, random.choice(SIZES)), uuid.uuid4().hex
            for _ in range(2_000):
                status, answer = self.ask("sender", "POST", f"{ARRIVALS}?filename={key}", file, key)
                if 0 < status < 500:
                    break
                self.tally["sends that failed and were repeated"] += 1
                time.sleep(0.1)
            arrival = answer.get("arrival", answer)
            if arrival.get("filename") != key or arrival["loads"][0]["status"] == "QUARANTINED":
                raise AssertionError(f"a sound file was answered {status}: {answer}")
            self.acknowledged.append(f"{arrival['id']}|{key}|{hashlib.sha256(file).hexdigest()}")
            self.is_over.wait(0.05)

    def cut_off(self) -> None:
        while not self.is_over.wait(0.3):
            file = settlement(9, date(2020, 1, 1), 1500)
            head = f"POST /api/v1{ARRIVALS}?filename=cut HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {self.tokens['sender']}\r\n"
            # At the end of a line, so that what came would pass for a whole file.
            part = file[: file.index(b"\n", len(file) // 2) + 1]
            framed = random.choice(
                [f"Content-Length: {len(file)}\r\n\r\n", f"Transfer-Encoding: chunked\r\n\r\n{len(part):x}\r\n"]
            )
            try:
                with socket.create_connection(("127.0.0.1", random.choice(self.stand.ports))) as connection:
                    connection.sendall((head + framed).encode() + part)
                self.tally["uploads cut midway"] += 1
            except OSError:
                continue

    def review(self) -> None:
        while not self.is_over.wait(0.05):
            status, queue = self.ask("reviewer", "GET", "/reviews?state=OPEN&limit=3")
            if status == 200 and queue["items"]:
                review, action = random.choice(queue["items"]), random.choice(["approve"] * 5 + ["reject"])
                verdict = json.dumps({"version": review["version"], "comment": "soak"}).encode()
                if (
                    self.ask("reviewer", "POST", f"/reviews/{review['id']}/{action}", verdict)[0] == 200
                    and action == "approve"
                ):
                    self.approved.append(str(review["id"]))

    def read(self) -> None:
        seen: set[str] = set()
        while not self.is_over.wait(0.05):
            day = date(2020, 1, 1) + timedelta(days=len(self.acknowledged) // ARRIVALS_PER_DAY - 3)
            lines = self.stand.sql(f"""SELECT settlement_date || vendor_id, count(*), count(DISTINCT load_id), sum(amount)
                                       FROM reporting.vendor_settlement WHERE settlement_date >= '{day}' GROUP BY 1""")
            if lines is None:
                continue
            slots = dict(line.split("|", 1) for line in lines)
            if any(figures not in {f"{size}|1|{size * size}.00" for size in SIZES} for figures in slots.values()):
                raise AssertionError(f"a slot is doubled or incomplete: {slots}")
            if emptied := {slot for slot in seen if slot >= str(day)} - set(slots):
                raise AssertionError(f"these slots counted, and are now empty: {emptied}")
            seen = set(slots)
            self.tally["looks by the reader"] += 1
