"""Start a mail server on this machine, run the example job against it, and show the mail that arrives.

Needs aiosmtpd. Each message is also saved in out/mail (or the folder given), as .eml and as a web page.
"""

import email
import email.policy
import socket
import sys
import tempfile
from base64 import b64encode
from pathlib import Path

from aiosmtpd.controller import Controller

import reportgen
from reportgen.settings import load_settings

JOB = Path(__file__).resolve().with_name("weekly.toml")
HOST = "127.0.0.1"


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append(envelope)
        return "250 OK"


def free_port():
    with socket.create_server((HOST, 0)) as probe:
        return probe.getsockname()[1]


def as_page(message):
    page = message.get_body(("html",)).get_content()
    for part in message.walk():
        if part["Content-ID"]:
            picture = b64encode(part.get_content()).decode()
            page = page.replace(f"cid:{part['Content-ID'].strip('<>')}", f"data:image/png;base64,{picture}")
    return page


def show(envelope, folder):
    message = email.message_from_bytes(envelope.content, policy=email.policy.default)
    saved = folder / envelope.rcpt_tos[0].partition("@")[0]
    saved.with_suffix(".eml").write_bytes(envelope.content)
    saved.with_suffix(".html").write_text(as_page(message), encoding="utf-8")
    print("=" * 78)
    print(f"To: {', '.join(envelope.rcpt_tos)}\nSubject: {message['Subject']}\n")
    print(message.get_body(("plain",)).get_content())
    print(f"Saved as {saved}.eml and {saved}.html")


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    inbox = Inbox()
    server = Controller(inbox, hostname=HOST, port=free_port())
    server.start()
    smtp = load_settings(JOB).smtp.model_copy(update={"host": HOST, "port": server.port})
    try:
        # With a new record each time, since the job would otherwise know that everyone has had this report.
        with tempfile.TemporaryDirectory() as scratch:
            record, output = Path(scratch, "record.sqlite"), folder / "default-{date}.pdf"
            outcome = reportgen.run(JOB, smtp=smtp, record=record, output=output)
    finally:
        server.stop()
    for envelope in inbox:
        show(envelope, folder)
    print("=" * 78, *outcome.deliveries, sep="\n")
    return outcome.exit_code


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1] if len(sys.argv) > 1 else "out/mail")))
