import json
import os

import pytest

from shortlist.cli import main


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


@pytest.fixture
def remote(shortlist, server, monkeypatch):
    """The command line, pointed at a real server."""
    monkeypatch.setenv("SHORTLIST_URL", server.url)
    monkeypatch.setenv("SHORTLIST_API_KEY", server.api_key)
    return shortlist
