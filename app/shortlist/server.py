"""Running the application under uvicorn, in the foreground or in a thread."""

import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI

from shortlist.application import create_app
from shortlist.config import Config
from shortlist.errors import UnavailableError
from shortlist.jobs.keys import install_first_key
from shortlist.jobs.service import open_service

LOOPBACK = "127.0.0.1"
KEEP_ALIVE_SECONDS = 75
"""Longer than a worker thinks, and than the 60 s for which proxies reuse a connection."""


def serve(config: Config, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Migrate, then serve until a signal stops the process."""
    # Listen first: a key that is shown once must not be spent on a start that fails.
    with _listen(host, port) as listener, open_service(config) as service:
        if key := install_first_key(service):
            announce(f"Your API key, shown only this once: {key}")
        announce(f"Shortlist is serving at {_url(listener)}")
        _server(create_app(service)).run([listener])


@contextmanager
def running(config: Config) -> Iterator[str]:
    """A server on a free loopback port for as long as the block lasts. Yields its URL."""
    with open_service(config) as service:
        install_first_key(service)
        with serving(create_app(service)) as url:
            yield url


@contextmanager
def serving(app: FastAPI) -> Iterator[str]:
    server = _server(app)
    with _listen(LOOPBACK, 0) as listener:
        url = _url(listener)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            while not server.started:
                if not thread.is_alive():
                    raise UnavailableError("The server stopped while starting; see its log.")
                time.sleep(0.005)
            yield url
        finally:
            server.should_exit = True
            thread.join()


def _server(app: FastAPI) -> uvicorn.Server:
    # No access log: it would record workers' addresses, and the join codes in their links.
    settings = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        ws="none",
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=10,
    )
    return uvicorn.Server(settings)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise UnavailableError(
            f"Cannot listen on {host} port {port}: {error}. Choose another --host or --port."
        ) from error


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
