"""Proxies and certificates, against servers on loopback."""

import re
import ssl
from base64 import b64encode
from contextlib import contextmanager
from itertools import repeat

import pytest
from support.harness import require, run
from support.proxy import VARIABLES, run_proxy
from support.server import serve

from toyforge.base import network
from toyforge.base.connections import proxy_for
from toyforge.base.download import download, upload
from toyforge.base.errors import DownloadError, UsageError

LENIENT = ("TOYFORGE_LENIENT_CERTIFICATES", "TOY_LENIENT_CERTIFICATES")


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in (*VARIABLES, "NETRC", "SSL_CERT_FILE", *LENIENT):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def proxy():
    with run_proxy() as running:
        yield running


@pytest.fixture
def get(tmp_path):
    def get_from(server):
        (server.folder / "file").write_text("content")
        (tmp_path / "copy").unlink(missing_ok=True)
        download(f"{server.url}/file", tmp_path / "copy")
        return (tmp_path / "copy").read_text()

    return get_from


@contextmanager
def company_server(folder, ca_extension="keyUsage=keyCertSign"):
    """Serve TLS under a CA of our own, whose certificate is `ca.pem`."""
    (folder / "empty.cnf").touch()
    new = [require("openssl"), "req", "-config", "empty.cnf", "-x509", "-nodes", "-newkey", "ed25519"]
    ca = ["-subj", "/CN=ca", "-addext", "basicConstraints=critical,CA:TRUE", "-addext", ca_extension]
    run(*new, *ca, "-addext", "subjectKeyIdentifier=hash", "-keyout", "ca.key", "-out", "ca.pem", cwd=folder).check()
    leaf = ["-subj", "/CN=server", "-addext", "subjectAltName=IP:127.0.0.1", "-addext", "authorityKeyIdentifier=keyid"]
    run(*new, *leaf, "-CA", "ca.pem", "-CAkey", "ca.key", "-keyout", "key", "-out", "pem", cwd=folder).check()
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "pem", folder / "key")
    with serve(folder / "secure", tls) as server:
        yield server


@pytest.mark.parametrize("scheme", ["socks5://", "socks5h://", "socks://", "http://", ""])
def test_tls_through_a_proxy(get, proxy, monkeypatch, tmp_path, scheme):
    monkeypatch.setenv("ALL_PROXY", scheme + proxy.address)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with company_server(tmp_path) as server:
        assert get(server) == "content"
    assert proxy.ports == [server.server_port]


def test_a_redirect_chooses_its_own_way(get, server, proxy, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy.address}")
    monkeypatch.setenv("NO_PROXY", "[::1],fd00::/8,127.0.0.0/8")
    server.faults = iter([f"http://localhost:{server.server_port}/file"])
    assert get(server) == "content"
    assert (len(server.requests), len(proxy.ports)) == (2, 1)


@pytest.mark.parametrize(
    ("entry", "direct", "other"),
    [
        ("[::1]", "::1", "::2"),
        ("::1", "::1", "::2"),
        ("[::1]:443", "::1", "::2"),
        ("fd00::/8", "fd12::1", "fe80::1"),
        ("10.0.0.0/8", "10.1.2.3", "192.0.2.1"),
        ("a.example, .b.example", "x.b.example", "xb.example"),
        ("*.B.example", "x.b.example", "example"),
        ("a.example:443,b.example:80", "a.example", "b.example"),
    ],
)
def test_no_proxy(monkeypatch, entry, direct, other):
    monkeypatch.setenv("HTTPS_PROXY", "http://proxy.example")
    monkeypatch.setenv("NO_PROXY", entry)
    assert [proxy_for("https", host, 443) for host in (direct, other)] == [None, "http://proxy.example"]


@pytest.mark.parametrize(
    "value",
    ["socks4://127.0.0.1", "http://me:s3/cret@127.0.0.1", "http://[::1", "http://", "127.0.0.1:99999", "http://a..b"],
)
def test_an_unusable_proxy_is_named(get, server, monkeypatch, value):
    monkeypatch.setenv("ALL_PROXY", value)
    with pytest.raises(UsageError, match="ALL_PROXY") as caught:
        get(server)
    assert "cret" not in caught.value.cause


def test_a_silent_socks_proxy_is_a_stall(get, server, proxy, monkeypatch):
    monkeypatch.setattr(network, "STALL_SECONDS", 0.2)
    monkeypatch.setattr(network, "PAUSES", ())
    monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy.address}")
    proxy.is_silent = True
    with pytest.raises(DownloadError, match="nothing arrived"):
        get(server)


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({}, "company's own CA"),
        ({"SSL_CERT_FILE": "missing"}, "SSL_CERT_FILE names missing.*No such file"),
        ({"SSL_CERT_FILE": "key"}, "SSL_CERT_FILE names key.*no valid PEM"),
        ({"SSL_CERT_FILE": "", "SSL_CERT_DIR": "missing"}, "no CA certificates"),
    ],
)
def test_why_a_server_is_not_trusted(get, monkeypatch, tmp_path, variables, words):
    monkeypatch.chdir(tmp_path)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with company_server(tmp_path) as server, pytest.raises(DownloadError, match="VERIFY_FAILED") as caught:
        get(server)
    assert re.search(words, caught.value.remedy)


@pytest.mark.parametrize("variable", LENIENT)
def test_a_ca_that_only_newer_pythons_refuse(get, monkeypatch, tmp_path, variable):
    def as_in_python_3_13(create=ssl.create_default_context, **options):
        context = create(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_in_python_3_13)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with company_server(tmp_path, ca_extension="nsComment=no key usage") as server:
        with pytest.raises(DownloadError) as caught:
            get(server)
        assert re.search("key usage.*VERIFY_X509_STRICT.*TOYFORGE_LENIENT_CERTIFICATES=1", caught.value.remedy)
        monkeypatch.setenv(variable, "1")
        assert get(server) == "content"
        monkeypatch.delenv("SSL_CERT_FILE")
        with pytest.raises(DownloadError, match="VERIFY_FAILED"):
            get(server)


@pytest.fixture
def put(tmp_path, monkeypatch):
    monkeypatch.setattr(network, "PAUSES", (0, 0))
    (tmp_path / "packed").write_text("content")
    return lambda url: upload(tmp_path / "packed", url)


def basic(login):
    return f"Basic {b64encode(login.encode()).decode()}"


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_an_upload_follows_a_redirect_and_leaves_its_password_behind(put, server, tmp_path, status):
    with serve(tmp_path / "other") as other:
        server.faults = iter([(status, "/nearby"), (status, f"{other.url}/file"), (status, f"{other.url}/file")])
        put(server.url.replace("//", "//me:s3cret@") + "/file")
    assert (other.folder / "file").read_text() == "content"
    assert (server.authorizations, other.authorizations) == ([basic("me:s3cret")] * 3, [None, None])


@pytest.mark.parametrize(("faults", "asked"), [([503, 503], ["HEAD"] * 3), ([405], ["HEAD", 0])])
def test_a_fault_in_the_check_of_an_upload_does_not_send_it_again(put, server, faults, asked):
    server.faults = iter([None, *faults])
    put(f"{server.url}/file")
    assert [method for _, method in server.requests] == ["PUT", *asked]


def test_an_upload_that_is_sent_in_circles_or_not_stored(put, server):
    server.faults = repeat((307, "/file"))
    with pytest.raises(DownloadError, match="redirected"):
        put(f"{server.url}/file")
    server.faults = iter([(303, "/done")])
    with pytest.raises(DownloadError, match="does not serve it"):
        put(f"{server.url}/file")


@pytest.mark.parametrize(
    ("text", "user", "login"),
    [
        ("machine 127.0.0.1 login me password s3#cret", "", "me:s3#cret"),
        ('\ufeff\r\n# Ours.\r\nmachine 127.0.0.1\r\n  login me\r\n  password "a \\"b"\r\n', "", 'me:a "b'),
        ("machine 127.0.0.1 login a password 1 machine 127.0.0.1 login b password 2", "b@", "b:2"),
        ("machine 127.0.0.1 login a password 1", "b:2@", "b:2"),
        ("macdef x\nmachine 127.0.0.1 password no\n\ndefault login me password default", "", "me:default"),
        ("machine other.example login me password s3cret", "", None),
    ],
)
def test_netrc(server, tmp_path, text, user, login):
    (tmp_path / ".netrc").write_bytes(text.encode())
    (server.folder / "file").write_text("content")
    download(server.url.replace("//", f"//{user}") + "/file", tmp_path / "copy")
    assert server.authorizations == [login and basic(login)]


@pytest.mark.parametrize(
    ("more", "second"), [("default login all password 2", None), ("machine LocalHost login b password 2", "b:2")]
)
def test_after_a_redirect_a_host_gets_only_its_own_login(get, server, tmp_path, more, second):
    (tmp_path / ".netrc").write_text(f"machine 127.0.0.1 login a password 1\n{more}\n")
    server.faults = iter([f"http://localhost:{server.server_port}/file"])
    assert get(server) == "content"
    assert server.authorizations == [basic("a:1"), second and basic(second)]


def test_no_login_follows_a_redirect_out_of_tls(get, server, tmp_path, monkeypatch):
    (tmp_path / ".netrc").write_text("machine 127.0.0.1 login a password 1\n")
    (server.folder / "file").write_text("content")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with company_server(tmp_path) as secure:
        secure.faults = iter([f"{server.url}/file"])
        assert get(secure) == "content"
    assert (secure.authorizations, server.authorizations) == ([basic("a:1")], [None])
