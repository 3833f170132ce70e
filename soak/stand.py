"""PostgreSQL and two servers on a small disk of their own, which can be killed and started again."""

import contextlib
import glob
import json
import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

DISK_SIZE = "1g"
PATIENCE_SECONDS = 120


def wait_until(what: str, holds: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError(f"never: {what}")
        time.sleep(0.05)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def program(name: str) -> str:
    return shutil.which(name) or max(glob.glob(f"/usr/lib/postgresql/*/bin/{name}"))


class Stand:
    def __init__(self, binary: Path, folder: Path, can_mount: bool) -> None:
        self.binary, self.disk, self.log = binary, folder / "disk", (folder / "log").open("a")
        self.disk.mkdir()
        if can_mount:
            subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK_SIZE}", "soak", self.disk], check=True)
        folder.chmod(0o711)
        self.disk.chmod(0o777)
        self.owner = "nobody" if os.geteuid() == 0 else None
        self.url = f"postgresql:///postgres?host={self.disk}&user=loadgate"
        self.environment = {
            "PATH": os.environ["PATH"],
            "DATABASE_URL": self.url,
            "TMPDIR": str(self.disk),
            "RUST_LOG": "error",
        }
        self.lake, self.config = self.disk / "lake", folder / "loadgate.toml"
        self.config.write_text(f'[[publish]]\nname = "lake"\nto = "{self.lake}"\n')
        self.ports = [free_port(), free_port()]
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def set_up(self) -> None:
        initdb = [
            program("initdb"),
            "--username=loadgate",
            "--auth=trust",
            "--encoding=UTF8",
            "--data-checksums",
            "data",
        ]
        subprocess.run(initdb, cwd=self.disk, user=self.owner, env={"LC_ALL": "C"}, stdout=self.log, check=True)
        self.revive_postgres()
        for server in range(len(self.ports)):
            self.start_server(server)

    def revive_postgres(self) -> None:
        def answers() -> bool:
            if "postgres" not in self.processes or self.processes["postgres"].poll() is not None:
                settings = ["-c", "listen_addresses=", "-c", "max_wal_size=64MB", "-k", str(self.disk)]
                command = [program("postgres"), "-D", "data", *settings]
                self.processes["postgres"] = subprocess.Popen(command, cwd=self.disk, user=self.owner, stderr=self.log)
            return self.sql("SELECT 1") == ["1"]

        wait_until("PostgreSQL answers", answers)

    def start_server(self, server: int) -> None:
        command = [str(self.binary), "serve", "--json", "--listen", f"127.0.0.1:{self.ports[server]}"]
        command += ["--config", str(self.config)]
        process = subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, stderr=self.log)
        self.processes[f"server {server}"] = process
        if process.stdout is None or "url" not in json.loads(process.stdout.readline()):
            raise RuntimeError(f"server {server} did not start")

    def kill(self, name: str) -> None:
        """With its children, and with no chance to tidy up."""
        process = self.processes.pop(name)
        if process.poll() is None:
            process.send_signal(signal.SIGSTOP)
            for child in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(int(child), signal.SIGKILL)
            process.kill()
        process.communicate()

    def stop(self) -> None:
        if "postgres" in self.processes:
            self.processes["postgres"].send_signal(signal.SIGQUIT)
            self.processes["postgres"].wait()
        for name in list(self.processes):
            self.kill(name)

    def fill_disk(self) -> Path:
        ballast = self.disk / "ballast"
        with contextlib.suppress(OSError), ballast.open("ab", buffering=0) as file:
            while True:
                file.write(bytes(1 << 20))
        return ballast

    def sql(self, query: str) -> list[str] | None:
        """None while the database does not answer."""
        answer = subprocess.run(
            [program("psql"), "-XAt", self.url, "-c", query], capture_output=True, text=True, check=False
        )
        return None if answer.returncode else answer.stdout.splitlines()

    def loadgate(self, *arguments: str) -> str:
        ran = subprocess.run(
            [self.binary, *arguments], env=self.environment, capture_output=True, text=True, check=False
        )
        if ran.returncode:
            raise RuntimeError(f"loadgate {arguments[0]} exited with {ran.returncode}: {ran.stdout}{ran.stderr}")
        return ran.stdout.strip()
