#!/usr/bin/env python3
"""1,000,000 entries in each bank format, beside the packages that read them in Python. Then years of balances."""

import os
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from tools import BEARER, SCRATCH, Client, report, run, seconds, sql

ENTRIES, PEER_ENTRIES, ROUNDS = 1_000_000, 50_000, 3
ACCOUNTS, DAYS = 40, 1_000
PEERS = {
    "mt940": "import mt940; assert len(mt940.parse('bank')) == {}",
    "bai2": "from bai2 import bai2; assert len(bai2.parse_from_file(open('bank')).children[0].children[0].children) == {}",
}


def statement(form: str, entries: int) -> Iterator[str]:
    """One statement with all entries, which is the worst case for memory."""
    cents = [1 + entry * 7919 % 500_000 for entry in range(entries)]
    total = sum(cents)
    text = "SEPA CREDIT TRANSFER INVOICE 2026-{0} CUSTOMER NORDLICHT HANDEL {0}".format
    if form == "mt940":
        yield ":20:X\n:25:DE02120300000000202051\n:28C:1\n:60F:C260529EUR0,\n"
        for entry, amount in enumerate(cents):
            yield f":61:2605300530C{amount // 100},{amount % 100:02}NTRFINV{entry}//B{entry:012}\n:86:{text(entry)}\n"
        yield f":62F:C260530EUR{total // 100},{total % 100:02}\n-\n"
    elif form == "bai2":
        yield f"01,B,C,260531,0600,1,,,2/\n02,C,B,1,260530,,USD,2/\n03,123456789,USD,010,0,,,015,{total},,/\n"
        for entry, amount in enumerate(cents):
            yield f"16,165,{amount},Z,B{entry:012},INV{entry},{text(entry)}\n"
        yield f"49,{2 * total},{entries + 2}/\n98,{2 * total},1,{entries + 4}/\n99,{2 * total},1,{entries + 6}/\n"
    else:
        day, credit = "<Dt>2026-05-30</Dt>", "<Amt Ccy='EUR'>{}.{:02}</Amt><CdtDbtInd>CRDT</CdtDbtInd>".format
        yield "<Document><BkToCstmrStmt><Stmt><Id>1</Id><Acct><Id><IBAN>DE02120300000000202051</IBAN></Id></Acct>\n"
        for code, amount in [("OPBD", 0), ("CLBD", total)]:
            kind = f"<Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp>"
            yield f"<Bal>{kind}{credit(*divmod(amount, 100))}<Dt>{day}</Dt></Bal>\n"
        for entry, amount in enumerate(cents):
            yield (
                f"<Ntry>{credit(*divmod(amount, 100))}<Sts>BOOK</Sts><BookgDt>{day}</BookgDt><ValDt>{day}</ValDt>"
                f"<AcctSvcrRef>B{entry:012}</AcctSvcrRef><NtryDtls><TxDtls><Refs><EndToEndId>INV{entry}</EndToEndId>"
                f"</Refs><RmtInf><Ustrd>{text(entry)}</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>\n"
            )
        yield "</Stmt></BkToCstmrStmt></Document>\n"


def write(form: str, entries: int) -> float:
    """Returns its megabytes."""
    with (SCRATCH / "bank").open("w") as file:
        file.writelines(statement(form, entries))
    return (SCRATCH / "bank").stat().st_size / 1e6


def formats() -> None:
    python = Path(os.environ["LOADGATE_TOOLS"]) / "banks/bin/python"
    for form in ["camt053", "mt940", "bai2"]:
        (SCRATCH / "bank.toml").write_text(run("loadgate", "feed", "init", "--preset", form))
        megabytes = write(form, ENTRIES)
        command = ["/usr/bin/time", "-f%M", "-opeak", "loadgate", "fingerprint", "--feed", "bank.toml", "bank"]
        times = sorted(seconds(partial(run, *command)) for _ in range(ROUNDS))
        speed, peak = megabytes / times[ROUNDS // 2], int((SCRATCH / "peak").read_text()) // 1024
        report(f"{form}: {megabytes:.0f} MB, {speed:.0f} MB/s, {peak} MiB", times)
        if form in PEERS:
            write(form, PEER_ENTRIES)
            peer = seconds(partial(run, python, "-c", PEERS[form].format(PEER_ENTRIES))) * ENTRIES / PEER_ENTRIES
            report(f"  Python's package, from {PEER_ENTRIES} entries", [peer], times)


def history() -> None:
    (SCRATCH / "bank.toml").write_text(run("loadgate", "feed", "init", "--preset", "mt940"))
    run("loadgate", "feed", "apply", "bank.toml")
    client, days = Client(), [date(2023, 1, 1) + timedelta(day) for day in range(DAYS)]
    for account in range(ACCOUNTS):
        statements = "".join(
            f":20:X\n:25:A{account}\n:60F:C{day:%y%m%d}EUR{place},\n:61:{day:%y%m%d}C1,NTRF\n"
            f":62F:C{day:%y%m%d}EUR{place + 1},\n"
            for place, day in enumerate(days)
        )
        client.ask("POST", "/api/v1/feeds/mt940/arrivals", BEARER, statements)
    sql("ANALYZE")
    questions = {
        f"every break among {ACCOUNTS * DAYS} statements": "balances?state=BREAK",
        "one day's deliveries": "deliveries?feed=mt940&from=2024-06-01&to=2024-06-01",
    }
    for what, path in questions.items():
        report(what, [seconds(partial(client.ask, "GET", f"/api/v1/{path}", BEARER)) for _ in range(5)])


formats()
history()
