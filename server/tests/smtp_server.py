"""A real SMTP server on loopback that demands TLS and a password. It prints its port, then each mail as JSON."""

import asyncio
import email
import email.policy
import json
import ssl
import sys

from aiosmtpd.smtp import SMTP, AuthResult

context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
context.load_cert_chain("server.pem", "server.key")
mode = sys.argv[1]


class Printer:
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone@"):
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        seen = {"hello": session.host_name, "to": envelope.rcpt_tos, "subject": mail["subject"]}
        print(json.dumps({**seen, "text": mail.get_content()}), flush=True)
        return "250 OK"


def session():
    return SMTP(
        Printer(),
        hostname="localhost",
        tls_context=context if mode == "starttls" else None,
        auth_require_tls=mode == "starttls",
        auth_required=True,
        authenticator=lambda *given: AuthResult(success=given[-1].password == b"mail-password", handled=False),
    )


async def main():
    loop = asyncio.get_running_loop()
    server = await loop.create_server(session, "127.0.0.1", 0, ssl=context if mode == "implicit" else None)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


asyncio.run(main())
