"""Bots and commands through proxies, on loopback."""

import contextlib
import json
import os
import select
import socket
import socketserver
import threading
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.support.commands import json_of, mistake_of
from tests.support.nginx import nginx_before

pytestmark = pytest.mark.slow


class Tunnel(socketserver.StreamRequestHandler):
    """An HTTP proxy that takes every CONNECT to its server's one port."""

    rbufsize = 0

    def handle(self):
        self.server.asked.append(self.rfile.readline().split()[1].decode())
        while self.rfile.readline().strip():
            pass
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with socket.create_connection(("127.0.0.1", self.server.target)) as onward, contextlib.suppress(OSError):
            others = {self.connection: onward, onward: self.connection}
            while data := (ready := select.select(others, [], [])[0][0]).recv(65536):
                others[ready].sendall(data)


def test_both_trust_the_systems_certificates_and_go_through_the_proxy_to_an_arena_under_a_path(start, monkeypatch):
    monkeypatch.setenv("DICECUP_ADMIN_TOKEN", "the admin's")
    arena = json.loads(start("serve", "--port", 0, "--json").stdout.readline())["url"]
    with nginx_before(arena) as (_, secure), socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        assert "certificate verify failed" in mistake_of("bot", "list", "--url", secure)
        proxy.asked, proxy.target, proxy.daemon_threads = [], urlsplit(secure).port, True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("ALL_PROXY", f"127.0.0.1:{proxy.server_address[1]}")
        monkeypatch.setenv("SSL_CERT_FILE", str(Path("authority.pem").absolute()))
        monkeypatch.setenv("DICECUP_URL", "https://arena.test/dicecup")  # a name that only the proxy knows
        for name in "ada", "bob":
            start("bot", "run", "random", "--token", json_of("bot", "register", name)["token"])
        report = json_of("tournament", "create", "--all", "--game", "nim", "--pairs", 2, "--wait")
        proxy.shutdown()
    assert [(row["matches"], row["forfeits"]) for row in report["leaderboard"]] == [(4, 0)] * 2
    assert set(proxy.asked) == {"arena.test:443"}
