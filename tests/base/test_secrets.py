import pytest

from toyforge.base import console
from toyforge.base.addresses import without_secrets
from toyforge.base.errors import DownloadError


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("https://me:s3cret@host/a", "https://host/a"),
        ("https://s3cret@host:8080/a", "https://host:8080/a"),
        ("https://host/a?token=s3cret&b=c", "https://host/a"),
        ("https://host/t/s3cret/conda-forge", "https://host/t/***/conda-forge"),
        ("redis://:s3cret@host:6379/1", "redis://host:6379/1"),
        ("socks5h://me@work:s3@cret@[::1]:1080", "socks5h://[::1]:1080"),
        ("http://me:s3/c?r#et@host/a", "http://host/a"),
        ("http://me:123cret@host", "http://host"),
        ("http://me:s3 cret@host", "http://host"),
        ("http://host:80/a?mail=a@b&next=http://c&key=s3cret", "http://host:80/a"),
        ("http://host|bearer-token=s3cret|read-only", "http://host|bearer-token=***|read-only"),
        ("url (https://host/a?s3cret): refused", "url (https://host/a): refused"),
        ("A='http://a:s3cret@one,http://b:s3cret@two'\nb", "A='http://one,http://two'\nb"),
    ],
)
def test_secrets_go(text, shown):
    assert without_secrets(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        "a?b: me@host /t/x",
        "https://host/pkg@1.0",
        "http://[::1]:80/a@b",
        "http://host:80, or ask me@host",
        "http://t/a",
    ],
)
def test_all_else_stays(text):
    assert without_secrets(text) == text


def test_a_proxy_without_a_scheme_as_git_repeats_it(monkeypatch):
    monkeypatch.setenv("https_proxy", "me:s3/cret@proxy.example:x")
    assert without_secrets("bad syntax in 'me:s3/cret@proxy.example:x'") == "bad syntax in 'proxy.example:x'"


def test_no_part_of_a_report_shows_one(capsys):
    console.report(DownloadError(*["see redis://me:s3cret@host"] * 3))
    assert capsys.readouterr().err.count("see redis://host\n") == 3
