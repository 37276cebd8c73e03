"""Real SMTP servers on loopback, whose answers a test can script."""

import asyncio
import base64
import email
import email.policy
import ssl
import threading
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from aiosmtpd.smtp import SMTP, AuthResult

HANG, DISCONNECT = "hang", "disconnect"


@dataclass
class Mail:
    recipients: list
    raw: bytes
    encrypted: bool

    @cached_property
    def message(self):
        return email.message_from_bytes(self.raw, policy=email.policy.default)

    @property
    def subject(self):
        return str(self.message["Subject"])

    def body(self, kind="plain"):
        return self.message.get_body((kind,)).get_content()

    @property
    def attachments(self):
        return {
            part.get_filename(): part.get_payload(decode=True) for part in self.message.iter_attachments()
        }


class Server:
    """`script[step]` holds the answers to give in turn before behaving well again.

    A step is EHLO, MAIL, an address (its RCPT), DATA (after the message) or QUIT. An answer is a reply,
    HANG, DISCONNECT or a function to call. At DATA, all but a reply come after the message is kept.
    """

    def __init__(self, certificate=None, implicit_tls=False, password=None, token=None, **options):
        self.mail, self.script, self.calls, self.logins = [], {}, Counter(), []
        self.password, self.token = password, token
        context = None
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(context)
        options |= {"tls_context": None if implicit_tls else context, "authenticator": self._authenticate}
        options |= {"hostname": "mail.test", "auth_require_tls": bool(context) and not implicit_tls}
        self._loop = asyncio.new_event_loop()
        self._sessions = []

        def session():
            self._sessions.append(SMTP(self, loop=self._loop, **options))
            return self._sessions[-1]

        listening = self._loop.create_server(session, "127.0.0.1", 0, ssl=context if implicit_tls else None)
        self._server = self._loop.run_until_complete(listening)
        self.port = self._server.sockets[0].getsockname()[1]
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._thread.start()

    def stop(self):
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _close(self):
        self._server.close()
        for session in self._sessions:
            if session.transport:
                session.transport.abort()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await asyncio.sleep(0)

    @property
    def received(self):
        """How many messages each address has had."""
        return Counter(address for mail in self.mail for address in mail.recipients)

    def to(self, address):
        return [mail for mail in self.mail if address in mail.recipients]

    async def _scripted(self, step, server):
        self.calls[step] += 1
        answer = self.script[step].pop(0) if self.script.get(step) else None
        if callable(answer):
            return answer()
        if answer == HANG:
            await asyncio.sleep(60)
        if answer == DISCONNECT:
            server.transport.abort()
            await asyncio.sleep(60)
        return answer

    async def handle_EHLO(self, server, session, envelope, hostname, responses):
        session.host_name = hostname
        answer = await self._scripted("EHLO", server)
        return [answer] if answer else responses

    async def handle_MAIL(self, server, session, envelope, address, options):
        if not (answer := await self._scripted("MAIL", server)):
            envelope.mail_from = address
        return answer or "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if not (answer := await self._scripted(address, server)):
            envelope.rcpt_tos.append(address)
        return answer or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        upcoming = (self.script.get("DATA") or [None])[0]
        if not (isinstance(upcoming, str) and upcoming[0].isdigit()):
            encrypted = server.transport.get_extra_info("ssl_object") is not None
            self.mail.append(Mail(list(envelope.rcpt_tos), envelope.original_content, encrypted))
        return await self._scripted("DATA", server) or "250 OK"

    async def handle_QUIT(self, server, session, envelope):
        return await self._scripted("QUIT", server) or "221 Bye"

    async def auth_XOAUTH2(self, server, arguments):
        response = await server.challenge_auth("")
        self.logins.append("XOAUTH2")
        if response == f"user=reports\1auth=Bearer {self.token}\1\1".encode():
            return AuthResult(success=True)
        await server.challenge_auth('{"status":"401"}')
        return _careless_refusal(response)

    def _authenticate(self, server, session, envelope, mechanism, given):
        self.logins.append(mechanism)
        if (given.login.decode(), given.password.decode()) == ("reports", self.password):
            return AuthResult(success=True)
        return _careless_refusal(b"\0%b\0%b" % given if mechanism == "PLAIN" else given.password)


def _careless_refusal(response):
    """As a server that repeats what it was sent, both ways."""
    plain = response.decode().replace("\0", " ").replace("\1", " ")
    return AuthResult(
        success=False, handled=False, message=f"535 No: {plain} {base64.b64encode(response).decode()}"
    )
