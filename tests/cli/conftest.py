import json
import os
import uuid
from types import SimpleNamespace

import pytest

from shortlist.cli import main
from shortlist.config import Config
from shortlist.jobs import keys
from shortlist.jobs.service import open_service
from shortlist.server import running


class CommandLine:
    """Runs `shortlist` in this process."""

    def __init__(self, capsys):
        self._capsys = capsys

    def run(self, *arguments, status=0):
        returned = main([str(argument) for argument in arguments])
        printed = self._capsys.readouterr()
        assert returned == status, printed.err
        return printed

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").out)

    def error(self, *arguments, status=1):
        """The single line of a command that failed as foreseen."""
        printed = self.run(*arguments, status=status)
        [line] = printed.err.splitlines()
        assert line.startswith("error: ")
        assert "Unexpected" not in line
        return line


@pytest.fixture
def shortlist(capsys, monkeypatch, tmp_path):
    for name in list(os.environ):
        ours = name.startswith("SHORTLIST_") and not name.startswith("SHORTLIST_TEST_")
        if ours or name in {"FORCE_COLOR", "TTY_COMPATIBLE"}:
            monkeypatch.delenv(name)
    folder = tmp_path / "cwd"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return CommandLine(capsys)


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    """Commands are clients like any other, so one server on one kind of database is enough."""
    config = Config(database_url=f"sqlite:///{tmp_path_factory.mktemp('cli')}/db")
    with running(config) as url, open_service(config) as service:
        yield url, service


@pytest.fixture
def server(shared_server):
    """That server, for a requester who has no jobs yet."""
    url, service = shared_server
    name = uuid.uuid4().hex
    key = keys.create_key(service, keys.requester_named(service, name), "test").key
    return SimpleNamespace(
        url=url, api_key=key, name=name, database_url=service.config.database_url
    )


@pytest.fixture
def remote(shortlist, server, monkeypatch):
    """The command line, pointed at a real server."""
    monkeypatch.setenv("SHORTLIST_URL", server.url)
    monkeypatch.setenv("SHORTLIST_API_KEY", server.api_key)
    return shortlist
