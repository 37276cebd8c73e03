"""A mail's parts to MIME, and a mail with its addresses to the bytes that are sent."""

import mimetypes
import re
from collections.abc import Mapping, Sequence
from dataclasses import field
from email import message_from_bytes, policy
from email.header import Header
from email.message import EmailMessage, MIMEPart
from email.utils import formataddr, formatdate, make_msgid
from html import escape
from pathlib import PurePath
from typing import cast

from reportgen.frozen import frozen
from reportgen.jobs.log import one_line
from reportgen.settings.mail import Smtp, split_address

CHART_ID = "chart@reportgen.invalid"
_POLICY = policy.SMTP.clone(cte_type="7bit")
# Named here, since what the system calls them differs from one machine to the next.
_TYPES = {
    **{".csv": "text/csv", ".htm": "text/html", ".html": "text/html", ".md": "text/markdown"},
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_HTML_NOTICE = (
    '<p style="max-width:568px;margin:0 auto;padding:12px 16px;background:#fff4d6;color:#1b2430;'
    'font-family:Helvetica,Arial,sans-serif;font-size:15px;line-height:1.45">{}</p>'
)


@frozen
class MailContent:
    """What a mail says, apart from who gets it: it can wait in the record while addresses are put right."""

    subject: str
    body: bytes = field(repr=False)  # A MIME entity, with its own Content headers.


def compose(
    subject: str,
    text: str,
    html: str | None = None,
    chart: bytes | None = None,
    attachments: Mapping[str, bytes] | None = None,
) -> MailContent:
    body = EmailMessage(_POLICY)
    body.set_content(text, cte="quoted-printable")
    if html:
        body.add_alternative(html, subtype="html", cte="quoted-printable")
    if html and chart:
        page = cast(MIMEPart, body.get_body(("html",)))
        page.add_related(chart, "image", "png", cid=f"<{CHART_ID}>", disposition="inline")
    for name, content in (attachments or {}).items():
        kind = _TYPES.get(PurePath(name).suffix.lower(), "")
        params = {"charset": "utf-8"} if kind.startswith("text/") else {}
        kind = kind or mimetypes.guess_type(name)[0] or "application/octet-stream"
        filename = one_line(name).replace("=?", "=_")
        body.add_attachment(content, *kind.split("/"), filename=filename, params=params)
    return MailContent(one_line(subject), body.as_bytes())


def with_notice(body: bytes, notice: str) -> bytes:
    """A mail's body with a paragraph above all else, in its text and in its HTML."""
    message = message_from_bytes(body, policy=_POLICY)
    for subtype in ("plain", "html"):
        if part := message.get_body((subtype,)):
            text = part.get_content()
            start = found.end() if subtype == "html" and (found := re.search("<body[^>]*>", text)) else 0
            added = _HTML_NOTICE.format(escape(notice)) if subtype == "html" else f"{notice}\n\n"
            part.set_content(text[:start] + added + text[start:], subtype=subtype, cte="quoted-printable")
    return message.as_bytes()


def new_message_id(smtp: Smtp) -> str:
    return make_msgid(domain=split_address(smtp.sender)[1].partition("@")[2])


def addressed(
    mail: MailContent,
    smtp: Smtp,
    message_id: str,
    to: Sequence[str],
    cc: Sequence[str] = (),
    reply_to: Sequence[str] = (),
) -> bytes:
    """The whole message. Blind copies are no part of it: they exist in the envelope alone."""
    headers = {
        "From": _addresses([smtp.sender]),
        "To": _addresses(to) or "undisclosed-recipients:;",
        "Cc": _addresses(cc),
        "Reply-To": _addresses(reply_to or smtp.reply_to),
        "Subject": _subject(mail.subject),
        "Date": formatdate(localtime=True),
        "Message-ID": message_id,
        "Auto-Submitted": "auto-generated",  # Holds off out-of-office replies (RFC 3834).
    }
    return "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value).encode() + mail.body


def _addresses(entries: Sequence[str]) -> str:
    return ",\r\n ".join(formataddr(split_address(entry)) for entry in entries)


def _subject(text: str) -> str:
    # `EmailMessage` would decode text that looks like an encoded word, line breaks and all, and so would
    # the reader's client. Encoding it once more keeps it text.
    charset = "us-ascii" if text.isascii() and "=?" not in text else "utf-8"
    return Header(text, charset, header_name="Subject").encode(linesep="\r\n")
