"""A web server on loopback that serves ranges, and can refuse a request, or cut, slow or stall a transfer."""

import re
import threading
import time
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Handler(BaseHTTPRequestHandler):
    """Each of `server.faults` spoils one request: a status, a URL to redirect to, or one of the words below."""

    def do_GET(self):
        server = self.server
        path = server.folder / urlsplit(self.path).path.lstrip("/")
        content = path.read_bytes() if path.is_file() else None
        tag = f'"{zlib.crc32(content or b"")}"'
        wanted = re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        start = int(wanted[1]) if wanted and server.serves_ranges and self.headers.get("If-Range", tag) == tag else 0
        server.requests.append((self.path, start))
        server.authorizations.append(self.headers.get("Authorization"))
        fault = next(server.faults, None)
        if fault == "hang up":
            return None
        if fault == "silence":
            return server.closing.wait(120)
        if isinstance(fault, int):
            return self.answer(fault, {"Retry-After": server.retry_after})
        if "://" in str(fault):
            return self.answer(302, {"Location": fault})
        if content is None:
            return self.send_error(404)
        if not (body := content[start:]):
            return self.send_error(416)
        length = {} if fault == "cut unannounced" else {"Content-Length": len(body)}
        self.answer(206 if start else 200, {"ETag": tag} | length)
        with suppress(ConnectionError):
            self.send_body(body, fault)
        return None

    def do_HEAD(self):
        path, fault = self.begin()
        if fault or not path.is_file():
            return self.refuse(fault or 404)
        return self.answer(200, {"Content-Length": path.stat().st_size})

    def do_PUT(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        path, fault = self.begin()
        if fault:
            return self.refuse(fault)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return self.answer(201, {"Content-Length": 0})

    def begin(self):
        self.server.requests.append((self.path, self.command))
        self.server.authorizations.append(self.headers.get("Authorization"))
        return self.server.folder / urlsplit(self.path).path.lstrip("/"), next(self.server.faults, None)

    def refuse(self, fault):
        """For PUT and HEAD, a redirect is a status and a URL."""
        status, location = fault if isinstance(fault, tuple) else (fault, None)
        self.answer(status, {"Content-Length": 0} | ({"Location": location} if location else {}))

    def send_body(self, body, fault):
        if fault == "slow":
            for start in range(0, len(body), step := len(body) // 20 + 1):
                self.wfile.write(body[start : start + step])
                time.sleep(0.05)
        elif fault in ("cut", "cut unannounced", "stall"):
            self.wfile.write(body[: len(body) // 2])
            self.server.closing.wait(120 if fault == "stall" else 0)
        else:
            self.wfile.write(body[: self.server.cut_after])
            if self.server.cut_after is not None:
                self.server.may_go_on.wait(120)

    def answer(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def serve(folder, tls=None):
    folder.mkdir(exist_ok=True)
    server = Server(("127.0.0.1", 0), Handler)
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    server.folder, server.url = folder, f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
    server.requests, server.cut_after, server.serves_ranges = [], None, True
    server.authorizations, server.faults, server.retry_after = [], iter(()), 0
    server.may_go_on, server.closing = threading.Event(), threading.Event()
    server.may_go_on.set()
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield server
    finally:
        server.may_go_on.set()
        server.closing.set()
        server.shutdown()
        server.server_close()
