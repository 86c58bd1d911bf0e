import ssl

import pytest
import trustme
from support.channels import HANG_UP, PASSWORD, smtp_server

BOTH = ["a@example.com", "b@example.com"]


def test_the_mail_has_the_digest_the_head_and_the_file(desk, mailbox, post):
    desk.append(mailbox.channel(to=BOTH))
    posting = post(file=b"the report")
    [(addresses, mail)] = mailbox.mails
    [attachment] = mail.iter_attachments()
    assert (addresses, mail["Subject"], attachment.get_content()) == (BOTH, "日报", b"the report")
    assert "3,260.00" in mail.get_body().get_content() and posting.queued.head in mail.get_body().get_content()


@pytest.mark.parametrize(
    ("reply", "state", "mails"), [("451 later", "failed", 1), ("554 spam", "rejected", 0), (HANG_UP, "unknown", 1)]
)
def test_only_a_passing_refusal_is_sent_again(desk, mailbox, post, reply, state, mails):
    desk.append(mailbox.channel())
    mailbox.data_replies = [reply]
    assert post().state == state
    post()
    assert len(mailbox.mails) == mails


def test_a_malformed_goodbye_does_not_undo_the_delivery(desk, mailbox, post):
    desk.append(mailbox.channel())
    mailbox.quit_reply = "\x00\x00\x00"
    assert (post().state, post().state, len(mailbox.mails)) == ("sent", "sent", 1)


def test_one_refused_reader_is_tried_again_alone(desk, mailbox, post):
    desk.append(mailbox.channel(to=BOTH))
    mailbox.refused = {"b@example.com"}
    assert "b@example.com: 550" in post().detail
    mailbox.refused = set()
    assert post().state == "sent"
    assert [addresses for addresses, _ in mailbox.mails] == [["a@example.com"], ["b@example.com"]]


@pytest.mark.parametrize(("password", "said"), [("not-the-code", "refused the login (535)"), ("密码密码密码", "ASCII")])
def test_a_wrong_password_is_named_and_not_shown(desk, mailbox, post, monkeypatch, password, said):
    desk.append(mailbox.channel())
    monkeypatch.setenv("MAIL_PASSWORD", password)
    assert said in post().detail and password not in post().detail


def test_a_mail_past_the_servers_size_is_not_offered(desk, post, monkeypatch):
    monkeypatch.setenv("MAIL_PASSWORD", PASSWORD)
    with smtp_server(data_size_limit=2000) as mailbox:
        desk.append(mailbox.channel())
        assert "the server takes 2,000" in post(file=bytes(1800)).detail


@pytest.mark.parametrize(("security", "option"), [("tls", "ssl_context"), ("starttls", "tls_context")])
def test_encrypted_mail_goes_only_to_a_trusted_certificate(desk, post, monkeypatch, tmp_path, security, option):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("MAIL_PASSWORD", PASSWORD)
    with smtp_server(**{option: context}) as mailbox:
        desk.append(mailbox.channel(security=security))
        assert "CERTIFICATE_VERIFY_FAILED" in post().detail
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        assert (post().state, len(mailbox.mails)) == ("sent", 1)
