"""The HTTP process's work in the test's own process, with one app for all tests, since building one is slow."""

import asyncio
import contextlib
import os
import socket
from functools import cache

from dicecup_server.http.app import create_app
from dicecup_server.http.process import serve_http

STOPPING = []  # tasks that have yet to close their databases


@cache
def _shared_app(admin_token):
    return create_app(None, admin_token)


@contextlib.contextmanager
def in_this_process(setup):
    def app_for(services):
        app = _shared_app(setup.admin_token)
        app.state.services = services
        return app

    listener, channel = (socket.socket(fileno=os.dup(descriptor)) for descriptor in (setup.listener, setup.channel))
    serving = asyncio.create_task(serve_http(app_for, setup.location, listener, channel))
    try:
        yield
    finally:
        serving.cancel()
        STOPPING.append(serving)
