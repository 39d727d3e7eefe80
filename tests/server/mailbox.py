"""A real SMTP server on loopback, which keeps what it is sent."""

from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from tests.server.services import free_port


class Mailbox:
    def __init__(self):
        self.port, self.letters, self.answers, self._server = free_port(), [], {}, None

    def settings(self, base, site_url="https://grader.example.edu", scheme="smtp+plain"):
        mail = {"smtp_url": f"{scheme}://127.0.0.1:{self.port}", "mail_from": "grader@example.edu"}
        return base.model_copy(update=mail | {"site_url": site_url})

    def start(self):
        self._server = Controller(self, hostname="127.0.0.1", port=self.port)
        self._server.start()

    def stop(self):
        if self._server:
            self._server.stop()

    def to(self, address):
        return [letter for recipients, letter in self.letters if recipients == [address]]

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.answers:
            envelope.rcpt_tos.append(address)
        return self.answers.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        self.letters.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        return "250 OK"
