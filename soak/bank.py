"""Usage: bank.py FOLDER [HABIT…]

An SFTP mailbox on loopback that hands each file out once. It prints its port and host key, and then each sign-in.
A file called `PLACE~NAME` is listed as NAME, so that several can share a name. The password is `sesame`.
"""

import contextlib
import socket
import sys
from pathlib import Path

from paramiko import (
    ECDSAKey,
    ServerInterface,
    SFTPAttributes,
    SFTPHandle,
    SFTPServer,
    SFTPServerInterface,
    Transport,
)
from paramiko.common import AUTH_FAILED, AUTH_SUCCESSFUL, OPEN_SUCCEEDED
from paramiko.sftp import SFTP_NO_SUCH_FILE

FOLDER, HABITS = Path(sys.argv[1]), sys.argv[2:]


def held() -> list[tuple[Path, SFTPAttributes]]:
    files = []
    for path in sorted(FOLDER.glob("*~*")):
        with contextlib.suppress(FileNotFoundError):
            listed = SFTPAttributes.from_stat(path.stat(), path.name.partition("~")[2])
            listed.st_size = None if "no-sizes" in HABITS else path.stat().st_size + 7 * ("sizes-off" in HABITS)
            if "no-times" in HABITS:
                listed.st_mtime = listed.st_atime = None
            files.append((path, listed))
    return files


def first(name: str) -> tuple[Path, SFTPAttributes] | None:
    return next((file for file in held() if file[1].filename == Path(name).name), None)


class Download(SFTPHandle):  # type: ignore[misc]
    def __init__(self, path: Path, box: "Mailbox") -> None:
        super().__init__()
        self.path, self.box, self.readfile = path, box, path.open("rb")

    def close(self) -> None:
        if not self.box.is_over and "keeps" not in HABITS:
            self.path.unlink(missing_ok=True)
        super().close()


class Mailbox(SFTPServerInterface):  # type: ignore[misc]
    is_over = False

    def session_ended(self) -> None:
        self.is_over = True

    def list_folder(self, path: str) -> list[SFTPAttributes]:
        return [listed for _, listed in held()]

    def stat(self, path: str) -> SFTPAttributes | int:
        return found[1] if (found := first(path)) else int(SFTP_NO_SUCH_FILE)

    def open(self, path: str, flags: int, attributes: SFTPAttributes) -> Download | int:
        return Download(found[0], self) if (found := first(path)) else int(SFTP_NO_SUCH_FILE)


class Door(ServerInterface):  # type: ignore[misc]
    def check_auth_password(self, username: str, password: str) -> int:
        print("sign-in", flush=True)
        return int(AUTH_SUCCESSFUL if password == "sesame" else AUTH_FAILED)

    def check_channel_request(self, kind: str, chanid: int) -> int:
        return int(OPEN_SUCCEEDED)


def main() -> None:
    key, listener = ECDSAKey.generate(), socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], key.fingerprint, flush=True)
    while True:
        transport = Transport(listener.accept()[0])
        offered = transport.get_security_options()
        offered.kex = [habit for habit in HABITS if habit in offered.kex] or offered.kex
        offered.ciphers = [habit for habit in HABITS if habit in offered.ciphers] or offered.ciphers
        transport.add_server_key(key)
        transport.set_subsystem_handler("sftp", SFTPServer, Mailbox)
        # A client may be killed while they agree on a key.
        with contextlib.suppress(Exception):
            transport.start_server(server=Door())


main()
