"""A real nginx on loopback that takes PUT, behind a password."""

import socket
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from support.harness import require, wait_until

PASSWORD = "s3cret/word"

_CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  access_log access.log;
  client_body_temp_path body;
  fastcgi_temp_path body;
  proxy_temp_path body;
  scgi_temp_path body;
  uwsgi_temp_path body;
  server {
    listen 127.0.0.1:PORT;
    root files;
    auth_basic team;
    auth_basic_user_file users;
    create_full_put_path on;
    location /store/ { dav_methods PUT; client_max_body_size 0; }
    location /small/ { dav_methods PUT; client_max_body_size 100; }
    location ~ ^/moved/(.*) { return 307 /store/$1; }
    location /secretive/ { dav_methods PUT; client_max_body_size 0; error_page 404 =403 /nothing; }
    location = /nothing { return 403; }
    location /forgetful/ { if ($request_method = PUT) { return 201; } }
  }
}
"""


@dataclass
class Nginx:
    folder: Path
    port: int

    def url(self, place="store", password=None):
        user = f"team:{quote(password, safe='')}@" if password else ""
        return f"http://{user}127.0.0.1:{self.port}/{place}"

    @property
    def stored(self):
        return sorted(self.folder.glob("files/store/*"))


@contextmanager
def serve(folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "files").mkdir(parents=True)
    (folder / "users").write_text(f"team:{{PLAIN}}{PASSWORD}\n")
    (folder / "nginx.conf").write_text(_CONFIGURATION.replace("PORT", str(port)))
    program = "/usr/sbin/nginx" if Path("/usr/sbin/nginx").exists() else require("nginx")
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as process:
        try:
            wait_until((folder / "nginx.pid").exists, "nginx listens", seconds=20)
            yield Nginx(folder, port)
        finally:
            process.terminate()
