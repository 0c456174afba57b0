import pytest

from tests.cli.conftest import shortlist

__all__ = ["shortlist"]


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path / 'site.db'}"
