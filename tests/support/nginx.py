"""A real nginx on loopback, with the manual's settings, and a certificate from an authority of the test's own."""

import contextlib
import os
import re
import shutil
from pathlib import Path

import psutil
import trustme

from tests.support.commands import free_port, wait_for
from tests.support.outside import missing

SITE = """
daemon off; master_process off; pid {folder}/pid; error_log stderr; events {{}}
http {{
    access_log off; {temporary}
    server {{
        listen 127.0.0.1:{plain}; listen 127.0.0.1:{secure} ssl;
        ssl_certificate {folder}/site.pem; ssl_certificate_key {folder}/site.pem;
        {location}
    }}
}}
"""


@contextlib.contextmanager
def nginx_before(arena_url):
    """Gives the arena's plain and secure URLs. The authority's certificate is left in authority.pem."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin") or missing("nginx")
    folder, authority, plain, secure = Path.cwd(), trustme.CA(), free_port(), free_port()
    authority.cert_pem.write_to_path("authority.pem")
    authority.issue_cert("127.0.0.1", "arena.test").private_key_and_cert_chain_pem.write_to_path("site.pem")
    manual = (Path(__file__).parents[2] / "docs/operations.md").read_text()
    location = re.search(r"```nginx\n(location /dicecup/.*?)```", manual, re.S)[1].replace(
        "http://127.0.0.1:8750", arena_url
    )
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    temporary = " ".join(f"{kind}_temp_path {folder}/nginx;" for kind in kinds)  # under root, it gives that to nobody
    Path("nginx.conf").write_text(
        SITE.format(folder=folder, plain=plain, secure=secure, location=location, temporary=temporary)
    )
    with psutil.Popen([program, "-e", "stderr", "-c", folder / "nginx.conf"]) as nginx:
        try:
            wait_for(lambda: len(nginx.net_connections()) == 2)
            yield f"http://127.0.0.1:{plain}/dicecup", f"https://127.0.0.1:{secure}/dicecup"
        finally:
            nginx.kill()
