"""Speaks to the mail server."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from email.header import Header
from email.mime.text import MIMEText
from email.utils import formataddr, formatdate, make_msgid
from urllib.parse import unquote, urlsplit

from grader.settings import SMTP_PORTS

TIMEOUT_SECONDS = 30


class Rejected(Exception):
    """The server would not take this one letter; it may take others."""

    def __init__(self, code: int, answer: bytes | str) -> None:
        super().__init__(f"{code} {answer.decode(errors='replace') if isinstance(answer, bytes) else answer}")
        self.for_good = code >= 500


@contextmanager
def connected(smtp_url: str) -> Iterator[smtplib.SMTP]:
    """Encrypted and with a verified certificate, unless the scheme says plain. Failures are OSErrors."""
    url = urlsplit(smtp_url)
    host, port = url.hostname or "", url.port or SMTP_PORTS[url.scheme]
    server = (
        smtplib.SMTP_SSL(host, port, timeout=TIMEOUT_SECONDS, context=ssl.create_default_context())
        if url.scheme == "smtps"
        else smtplib.SMTP(host, port, timeout=TIMEOUT_SECONDS)
    )
    with closing(server):
        if url.scheme == "smtp":
            server.starttls(context=ssl.create_default_context())
        if url.username:
            server.login(unquote(url.username), unquote(url.password or ""))
        yield server
        with suppress(OSError):
            server.quit()


def send(server: smtplib.SMTP, sender: str, recipient: str, subject: str, text: str) -> None:
    message = MIMEText(text, "plain", "utf-8")
    # Always encoded: EmailMessage would decode a typed =?utf-8?...?=, line breaks and all.
    message["Subject"] = Header(" ".join(subject.split()), "utf-8", header_name="Subject").encode()
    message["From"] = formataddr(("Grader", sender))
    message["To"] = recipient
    message["Date"] = formatdate(usegmt=True)
    message["Message-ID"] = make_msgid(domain=sender.rpartition("@")[2])
    message["Auto-Submitted"] = "auto-generated"
    try:
        server.send_message(message, sender, [recipient])
    except smtplib.SMTPRecipientsRefused as refusal:
        raise Rejected(*refusal.recipients[recipient]) from None
    except smtplib.SMTPDataError as refusal:
        raise Rejected(refusal.smtp_code, refusal.smtp_error) from None
