"""A proxy on loopback that speaks SOCKS5 and HTTP's CONNECT, and leads only to loopback."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

VARIABLES = [spell(f"{name}_proxy") for name in ("http", "https", "all", "no") for spell in (str.lower, str.upper)]


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        if self.server.is_silent:
            self.rfile.read()
            return
        port, reply = self.read_socks() if self.rfile.peek(1)[0] == 5 else self.read_connect()
        self.server.ports.append(port)
        with socket.create_connection(("127.0.0.1", port)) as far, suppress(ConnectionError):
            self.wfile.write(reply)
            other = {far: self.connection, self.connection: far}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)

    def read_socks(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        is_name = self.rfile.read(4)[3] == 3
        self.rfile.read(self.rfile.read(1)[0] if is_name else 4)
        return int.from_bytes(self.rfile.read(2)), b"\5\0\0\1" + bytes(6)

    def read_connect(self):
        port = int(self.rfile.readline().split()[1].rpartition(b":")[2])
        while self.rfile.readline().strip():
            pass
        return port, b"HTTP/1.1 200 OK\r\n\r\n"


@contextmanager
def run_proxy():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        proxy.daemon_threads, proxy.is_silent, proxy.ports = True, False, []
        proxy.address = f"127.0.0.1:{proxy.server_address[1]}"
        threading.Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
