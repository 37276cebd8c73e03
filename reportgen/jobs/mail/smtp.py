"""One connection to the mail server, with every failure sorted by what may be done about it."""

import re
import smtplib
import ssl
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from reportgen.errors import ReportgenError
from reportgen.jobs.log import one_line
from reportgen.jobs.mail.credentials import Credentials
from reportgen.settings.mail import Smtp, split_address

# retry: may work in a moment. owed: may work in a later run, once someone has put it right.
# refused: this message or recipient is unwelcome. uncertain: the server may have the message.
Kind = Literal["retry", "owed", "refused", "uncertain"]

# The socket's time-out covers a whole `sendall`, which a large message on a slow line would outlast.
_CHUNK = 1 << 16
# No reply code means "slow down". These are the words of Postfix, Exchange, Amazon SES and Gmail.
_RATE_LIMIT = re.compile(r"(?i)too (much mail|many (messages|connections))|\brate\b|throttl|concurrent")


class MailError(Exception):
    def __init__(self, kind: Kind, detail: str, code: int | None = None, is_rate_limit: bool = False) -> None:
        super().__init__(detail)
        self.kind, self.detail, self.code, self.is_rate_limit = kind, detail, code, is_rate_limit


class SmtpConnection:
    def __init__(self, settings: Smtp, folder: Path) -> None:
        self._settings, self._credentials = settings, Credentials(settings, folder)
        self._client = smtplib.SMTP(local_hostname="unconnected")
        self._name = "{}:{}".format(*settings.endpoint)

    @property
    def is_open(self) -> bool:
        return self._client.sock is not None

    def open(self) -> None:
        """Connect, encrypt and log in."""
        try:
            self._credentials.fetch()
            self._connect()
            self._log_in()
        except ReportgenError as error:  # The secret can't be had.
            failure = MailError("owed", str(error))
        except MailError as error:
            failure = error
        except OSError as error:
            failure = self._broken(error, "connecting")
        else:
            return
        self._client.close()
        raise failure

    def close(self) -> None:
        """Whatever happens at QUIT, the server keeps the messages that it has accepted."""
        with suppress(OSError):
            self._client.quit()
        self._client.close()

    def begin(self, size: int) -> None:
        limit = self._client.esmtp_features.get("size", "")
        if limit.isdecimal() and 0 < int(limit) < size:
            raise too_large(size, int(limit), "the mail server's limit")
        sender = split_address(self._settings.sender)[1]
        declared = f" SIZE={size}" if self._client.has_extn("size") else ""
        self._command("the sender", f"MAIL FROM:<{sender}>{declared}", permanent="owed")

    def add_recipient(self, address: str) -> None:
        self._command("the address", f"RCPT TO:<{address}>", permanent="refused")

    def transmit(self, message: bytes, committing: Callable[[], None]) -> None:
        """Send the message. `committing` runs at the last moment when the server can't have taken it."""
        self._command("the message", "DATA", permanent="refused", expected=3)
        stuffed = re.sub(rb"(?m)^\.", b"..", message)  # RFC 5321, 4.5.2.
        try:
            for start in range(0, len(stuffed), _CHUNK):
                self._client.send(stuffed[start : start + _CHUNK])
        except OSError as error:
            raise self._broken(error, "sending the message") from None
        committing()
        try:
            self._client.send(b".\r\n")
            self._wait_at_most(self._settings.confirm_timeout)
            code, reply = self._client.getreply()
        except OSError:
            code, reply = -1, b""
        if code // 100 not in (2, 4, 5):
            self._client.close()
            raise MailError("uncertain", f"{self._name} was sent the whole message but never confirmed it.")
        self._wait_at_most(self._settings.timeout)
        self._check("the message", code, reply, permanent="refused")

    def abandon(self) -> None:
        """End a transaction that won't be finished."""
        try:
            self._command("a reset", "RSET", permanent="owed")
        except MailError:
            self._client.close()

    def drop(self) -> None:
        """Hang up without a word, as a run that is being stopped can't wait for an answer."""
        self._client.close()

    def _wait_at_most(self, seconds: float) -> None:
        if self._client.sock:
            self._client.sock.settimeout(seconds)

    def _connect(self) -> None:
        host, port = self._settings.endpoint
        timeout, security = self._settings.timeout, self._settings.security
        if security == "tls":
            self._client = smtplib.SMTP_SSL(host, port, timeout=timeout, context=self._context())
        else:
            self._client = smtplib.SMTP(host, port, timeout=timeout)
        self._client.ehlo_or_helo_if_needed()
        if security == "starttls":
            if not self._client.has_extn("starttls"):
                raise MailError(
                    "owed",
                    f"{self._name} doesn't offer STARTTLS, so nothing was sent. Check smtp.port. "
                    'For a relay that you trust without encryption, set smtp.security = "none".',
                )
            self._client.starttls(context=self._context())
            self._client.ehlo_or_helo_if_needed()

    def _context(self) -> ssl.SSLContext:
        try:
            return ssl.create_default_context(cafile=self._settings.ca_file)
        except OSError as error:
            reason = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
            raise MailError("owed", f"Can't use smtp.ca_file {self._settings.ca_file}: {reason}.") from None

    def _log_in(self) -> None:
        if not self._settings.username:
            return
        offered = self._client.esmtp_features.get("auth", "").upper().split()
        mechanism = next((name for name in self._credentials.mechanisms if name in offered), None)
        if not mechanism:
            raise MailError(
                "owed",
                f"{self._name} offers no {' or '.join(self._credentials.mechanisms)} login; "
                f"it offers {', '.join(offered) or 'none'}.",
            )
        try:
            code, reply = self._exchange(mechanism)
        except OSError as error:
            failure = self._broken(error, "logging in")
        else:
            reply = self._credentials.redact(reply.decode(errors="replace")).encode()
            self._check("the login", code, reply, permanent="owed")
            return
        raise failure  # Outside the handler, so that smtplib's frames, which hold the secret, are let go.

    def _exchange(self, mechanism: str) -> tuple[int, bytes]:
        # Not sent with the command itself, which an OAuth token would take past its limit of 512 bytes.
        code, reply = self._client.docmd("AUTH", mechanism)
        for step in range(2 if mechanism == "LOGIN" else 1):
            if code == 334:
                code, reply = self._client.docmd(self._credentials.response(mechanism, step))
        # XOAUTH2 explains a refusal in one more challenge, and gives its verdict after an empty line.
        return self._client.docmd("") if code == 334 else (code, reply)

    def _command(self, what: str, line: str, *, permanent: Kind, expected: int = 2) -> None:
        try:
            code, reply = self._client.docmd(line)
        except OSError as error:
            raise self._broken(error, f"giving {what}") from None
        self._check(what, code, reply, permanent=permanent, expected=expected)

    def _check(self, what: str, code: int, reply: bytes, *, permanent: Kind, expected: int = 2) -> None:
        if code // 100 == expected:
            return
        if code == 421 or code // 100 not in (4, 5):
            self._client.close()
        raise self._refusal(what, code, reply, permanent)

    def _refusal(self, what: str, code: int, reply: bytes | str, permanent: Kind) -> MailError:
        text = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
        said = f"{code} {one_line(self._credentials.redact(text))[:300]}"
        if code // 100 == 5:
            return MailError(permanent, f"{self._name} refused {what}: {said}", code)
        detail = f"{self._name} can't take {what} for now: {said}"
        return MailError("retry", detail, code, bool(_RATE_LIMIT.search(text)))

    def _broken(self, error: OSError, doing: str) -> MailError:
        """smtplib's and ssl's errors are all `OSError`s, the permanent ones too."""
        self._client.close()
        if isinstance(error, smtplib.SMTPResponseException):
            return self._refusal("the connection", error.smtp_code, error.smtp_error, "owed")
        if isinstance(error, ssl.SSLCertVerificationError):
            return MailError(
                "owed",
                f"The certificate of {self._name} can't be trusted ({error.verify_message.rstrip('.')}), "
                "so nothing was sent. Check smtp.host, or name your own authority as smtp.ca_file.",
            )
        if isinstance(error, ssl.SSLError) and error.errno == ssl.SSL_ERROR_SSL:
            return MailError(
                "owed", f"TLS with {self._name} failed ({error.reason}). Check smtp.security and smtp.port."
            )
        if isinstance(error, TimeoutError) or isinstance(error.__context__, TimeoutError):
            return MailError(
                "retry", f"{self._name} timed out after {self._settings.timeout:g} seconds while {doing}."
            )
        return MailError("retry", f"No connection to {self._name} while {doing}: {error.strerror or error}.")


def too_large(size: int, limit: float, whose: str) -> MailError:
    return MailError(
        "refused",
        f"The message is too large: {size:,} bytes, where {whose} is {limit:,.0f}. "
        'Use a shorter template, such as "brief", or a smaller logo.',
    )
