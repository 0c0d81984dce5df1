"""What `docker-build` sends to an engine, and how it reads the answers.

A stand-in on loopback records the requests, and answers in the forms of more API versions than any one engine has.
"""

import io
import json
import sys
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from support.harness import run, toyforge

from toyforge.base.errors import EngineError
from toyforge.container import builder
from toyforge.container.engine import Client

TAG = "mlir-dev:bookworm-prebuilt"
ERROR_FORMS = [
    {"error": "it went wrong"},
    {"error": "it went wrong", "errorDetail": {"code": 1}},
    {"errorDetail": {"code": 1, "message": "it went wrong"}},
]


class StandIn(BaseHTTPRequestHandler):
    """Has `server.images`, and streams `server.pieces` for a build or a pull."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        name = self.path.partition("/images/")[2].removesuffix("/json")
        found = self.server.images.get(name) if name else {"ApiVersion": "1.41"}
        self.answer(200 if found else 404, [found or {"message": "no such image"}])

    def do_POST(self):
        url = urlsplit(self.path)
        action, query = url.path.rpartition("/")[2], dict(parse_qsl(url.query))
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests[action] = query
        if action == "build":
            self.server.context = body
            self.server.images[query["t"]] = {"Config": {"Labels": json.loads(query.get("labels", "{}"))}}
        self.answer(200, self.server.pieces if action in ("build", "create") else [{}])

    def answer(self, status, pieces):
        self.send_response(status)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for chunk in (*(json.dumps(piece).encode() for piece in pieces), b""):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

    def log_message(self, *_):
        pass


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.images = {"debian:bookworm": {"Id": "sha256:1"}}
        server.pieces, server.requests = [{"stream": "Successfully built abc\n"}], {}
        server.address = f"tcp://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("DOCKER_HOST", server.address)
        monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
        monkeypatch.setenv("TOYFORGE_TOOLCHAIN", "prebuilt")
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def test_a_build_gets_its_options_and_all_that_installs_the_toolchain(stand_in, tmp_path):
    (tmp_path / "company.pem").write_text("a certificate")
    config = {"credsStore": "gone", "proxies": {"default": {"ftpProxy": "http://ftp.invalid"}}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    options = ("--network", "host", "--proxy", "http://proxy.invalid:3128", "--ca-bundle", tmp_path / "company.pem")
    # Neither a broken credential helper nor a proxy for this machine's own requests stands in the way.
    unreachable = {"http_proxy": "http://127.0.0.1:1", "no_proxy": "", "NO_PROXY": ""}
    assert toyforge("docker-build", *options, env=unreachable).check().stdout == "mlir-dev:bookworm\n"

    build = stand_in.requests["build"]
    arguments = json.loads(build["buildargs"])
    assert (build["t"], build["target"], build["networkmode"]) == (TAG, "development", "host")
    assert (arguments["HTTPS_PROXY"], arguments["ftp_proxy"]) == ("http://proxy.invalid:3128", "http://ftp.invalid")
    only_its_own_stage = {"dangling": ["true"], "label": [f"org.toyforge.build={arguments['BUILD_ID']}"]}
    assert json.loads(stand_in.requests["prune"]["filters"]) == only_its_own_stage
    assert stand_in.requests["tag"]["tag"] == "bookworm"

    with tarfile.open(fileobj=io.BytesIO(stand_in.context)) as tar:
        for member in tar:
            (tmp_path / "context" / member.name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "context" / member.name).write_bytes(tar.extractfile(member).read())
    assert (tmp_path / "context/docker/local/ca-bundle.crt").read_text() == "a certificate"
    script = "import toyforge.container.provision as module; print(module.__file__)"
    assert run(sys.executable, "-c", script, cwd=tmp_path / "context").check().stdout.startswith(f"{tmp_path}/context/")


def test_only_a_change_to_what_goes_in_builds_the_image_again(stand_in, checkout):
    checkout("docker-build").check()
    for name in ("toy/lib/Dialect/Ops.cpp", "toyforge/tasks/container.py", "toyforge/tutorial/generator/outline.py"):
        checkout.edit(name, "\n", "\n\n")
    assert "is up to date" in checkout("docker-build", "--network", "none").check().stderr
    checkout.edit("docker/entrypoint.sh", "\n", "\n\n")
    assert "whose inputs have changed" in checkout("docker-build").check().stderr
    stand_in.images["debian:bookworm"] = {"Id": "sha256:2"}
    assert "whose inputs have changed" in checkout("docker-build").check().stderr


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--ca-bundle", "none.pem"], "none.pem is not a file"),
        (["--archive", "any.tar.zst", "--toolchain", "prebuilt"], "Give one of them"),
    ],
)
def test_a_wrong_call_builds_nothing(stand_in, options, words):
    toyforge("docker-build", *options).refused(2, words)
    assert stand_in.requests == {}


def failure_of_a_build(stand_in, *pieces):
    stand_in.pieces = pieces
    with pytest.raises(EngineError) as caught, Client(stand_in.address) as client:
        builder.build(client, io.BytesIO(b"-"), "made:here", target="last", arguments={}, labels={}, network=None)
    return caught.value


@pytest.mark.parametrize("error", ERROR_FORMS)
def test_a_failed_step_of_a_build(stand_in, error):
    failure = failure_of_a_build(stand_in, {"stream": "Step 2/3 : RUN make\n"}, {"stream": "no rule\n"}, error)
    assert (failure.cause, failure.details) == ("building the image failed at: RUN make", "no rule\nit went wrong")


@pytest.mark.parametrize(
    ("output", "remedy"),
    [
        ("Temporary failure resolving 'mirror.invalid'", "--network host"),
        ("[SSL: CERTIFICATE_VERIFY_FAILED]", "--ca-bundle"),
        ("No space left on device", "the engine's data-root"),
    ],
)
def test_a_steps_output_chooses_the_remedy(stand_in, output, remedy):
    assert remedy in failure_of_a_build(stand_in, {"stream": output}, ERROR_FORMS[0]).remedy


def test_a_build_that_ends_without_an_image_or_an_error(stand_in):
    assert "stopped while building" in failure_of_a_build(stand_in, {"stream": "Step 2/3 : RUN make\n"}).cause


@pytest.mark.parametrize("error", [*ERROR_FORMS, {}])
def test_a_failed_pull(stand_in, error):
    stand_in.pieces = [{"status": "Pulling"}, error]
    with pytest.raises(EngineError) as caught, Client(stand_in.address) as client:
        builder.ensure_base(client, "base")
    cause, details = ("cannot be pulled", "it went wrong") if error else ("stopped while pulling base", "")
    assert (cause in caught.value.cause, caught.value.details) == (True, details)


def test_a_pull_names_a_broken_credential_helper(stand_in, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"credsStore": "gone"}))
    toyforge("docker-build", "--base-image", "missing").refused(1, "credential helper", "config.json")
