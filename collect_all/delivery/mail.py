"""SMTP, with the report attached."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime
from typing import Literal

from collect_all.base import clock
from collect_all.delivery.carrier import DOCX, Part, Receipt, Undelivered, secret
from collect_all.desk.delivery import Channel
from collect_all.desk.model import Http

_POLICY = SMTP.clone(cte_type="7bit")  # not every relay takes 8-bit text


class Mail:
    files: Literal["attached"] = "attached"

    def __init__(self, channel: Channel, http: Http) -> None:
        self._channel, self._timeout_s, self._password = channel, http.timeout_s, secret(channel.password_env)
        if not self._password.isascii():
            raise Undelivered(f"{channel.password_env} holds a character that is not ASCII, which smtplib cannot send")

    def fits(self, text: str) -> bool:
        return True

    def probe(self) -> str:
        with self._session():
            return f"{self._channel.host} answers" + " and accepts the login" * bool(self._password)

    def send(self, part: Part) -> Receipt:
        due = [address for address in dict.fromkeys(self._channel.to) if address not in part.reached]
        if not due:
            return Receipt("sent")
        data = self._message(part).as_bytes()
        with self._session() as server:
            limit = server.esmtp_features.get("size", "")
            if limit.isdigit() and 0 < int(limit) < len(data):
                raise Undelivered(f"the mail has {len(data):,} bytes, and the server takes {int(limit):,}")
            if (reply := server.mail(self._channel.sender))[0] != 250:
                raise _refusal("the sender", *reply)
            replies = {address: server.rcpt(address) for address in due}
            reached = [address for address, (code, _) in replies.items() if code in (250, 251)]
            refused = [_refusal(address, *replies[address]) for address in due if address not in reached]
            if not reached:
                raise refused[0]
            _hand_over(server, data)
        detail = "; ".join(each.receipt.detail for each in refused)
        return Receipt("failed" if refused else "sent", detail, reached=reached)

    def _message(self, part: Part) -> EmailMessage:
        message = EmailMessage(_POLICY)
        message["Subject"] = part.text.partition("\n")[0]
        message["From"], message["To"] = self._channel.sender, ", ".join(self._channel.to)
        message["Date"] = format_datetime(clock.now())
        message["Message-ID"] = f"<{part.id}@{self._channel.sender.rpartition('@')[2]}>"
        message.set_content(part.text)
        if part.file:
            message.add_attachment(part.file, *DOCX.split("/"), filename=part.file_name)
        return message

    @contextmanager
    def _session(self) -> Iterator[smtplib.SMTP]:
        channel, server = self._channel, None
        try:
            server = self._connect()
            if channel.mail_security == "starttls":
                server.starttls(context=ssl.create_default_context())
            server.ehlo_or_helo_if_needed()
            if self._password:
                server.login(channel.username or channel.sender, self._password)
            yield server
        except smtplib.SMTPAuthenticationError as error:
            hint = "QQ and 163 want an authorisation code, not the password"
            raise Undelivered(f"the server refused the login ({error.smtp_code}). {hint}") from None
        except smtplib.SMTPResponseException as error:
            raise _refusal("the connection", error.smtp_code, error.smtp_error) from None
        except OSError as error:
            place = f"{channel.host}:{channel.mail_port} ({channel.mail_security})"
            raise Undelivered(f"{place} could not be used: {error}", passing=True) from None
        finally:
            if server:
                with suppress(OSError):  # QQ answers QUIT with a malformed line, after it has accepted the mail
                    server.quit()
                server.close()

    def _connect(self) -> smtplib.SMTP:
        host, port = self._channel.host, self._channel.mail_port
        # An address literal: finding this machine's own name can take a slow look-up.
        name = "[127.0.0.1]"
        if self._channel.mail_security == "tls":
            return smtplib.SMTP_SSL(host, port, name, timeout=self._timeout_s, context=ssl.create_default_context())
        return smtplib.SMTP(host, port, name, self._timeout_s)


def _hand_over(server: smtplib.SMTP, data: bytes) -> None:
    try:
        code, words = server.data(data)
    except smtplib.SMTPDataError as error:
        code, words = error.smtp_code, _bytes(error.smtp_error)
    except OSError as error:
        raise Undelivered(f"the server did not answer the mail: {error}", "unknown") from None
    if code == 250:
        return
    detail = _refusal("the mail", code, words).receipt.detail
    if 400 <= code < 500:
        raise Undelivered(detail, passing=True)
    raise Undelivered(detail, "rejected" if code >= 500 else "unknown")


def _refusal(what: str, code: int, words: bytes | str) -> Undelivered:
    said = _bytes(words).decode(errors="replace")
    return Undelivered(f"the server refused {what}: {code} {said}", passing=400 <= code < 500)


def _bytes(words: bytes | str) -> bytes:
    return words.encode() if isinstance(words, str) else words
