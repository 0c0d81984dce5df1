"""A web server on loopback that serves ranges, and can cut a transfer short or stall it."""

import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        path = server.folder / self.path.lstrip("/")
        wanted = re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        start = int(wanted[1]) if wanted and server.serves_ranges else 0
        server.requests.append((self.path, start))
        if not path.is_file():
            return self.send_error(404)
        body = path.read_bytes()[start:]
        if not body:
            return self.send_error(416)
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: server.cut_after])
        if server.cut_after is not None:
            server.may_go_on.wait(120)
        return None

    def log_message(self, *_):
        pass


@contextmanager
def serve(folder):
    folder.mkdir(exist_ok=True)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.folder, server.url = folder, f"http://127.0.0.1:{server.server_port}"
    server.requests, server.cut_after, server.serves_ranges = [], None, True
    server.may_go_on = threading.Event()
    server.may_go_on.set()
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield server
    finally:
        server.may_go_on.set()
        server.shutdown()
        server.server_close()
