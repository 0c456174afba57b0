import os
import uuid
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from sqlalchemy import NullPool, create_engine, make_url

from shortlist.config import Config
from shortlist.server import running

POSTGRES_URL = os.environ.get("SHORTLIST_TEST_POSTGRES_URL")


def pytest_addoption(parser):
    parser.addoption(
        "--require-postgres", action="store_true", help="fail instead of skipping PostgreSQL"
    )
    parser.addoption(
        "--require-browser", action="store_true", help="fail instead of skipping browser tests"
    )


def pytest_configure(config):
    if config.getoption("--require-postgres") and not POSTGRES_URL:
        raise pytest.UsageError("--require-postgres needs SHORTLIST_TEST_POSTGRES_URL")
    # The developer's own settings must not reach a server under test.
    for field in Config.model_fields:
        os.environ.pop(f"SHORTLIST_{field.upper()}", None)


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def new_database(request, tmp_path_factory):
    """Makes empty databases of one kind: a file each, or a schema each."""
    if request.param == "postgresql" and not POSTGRES_URL:
        pytest.skip("set SHORTLIST_TEST_POSTGRES_URL to test on PostgreSQL")

    @contextmanager
    def sqlite():
        yield f"sqlite:///{tmp_path_factory.mktemp('database') / 'test.db'}"

    return sqlite if request.param == "sqlite" else postgres_schema


@contextmanager
def postgres_schema():
    schema = f"test_{uuid.uuid4().hex}"
    url = make_url(POSTGRES_URL).set(drivername="postgresql+psycopg")
    with create_engine(url, poolclass=NullPool, isolation_level="AUTOCOMMIT").connect() as admin:
        admin.exec_driver_sql(f"CREATE SCHEMA {schema}")
        try:
            scoped = url.update_query_dict({"options": f"-csearch_path={schema}"})
            yield scoped.render_as_string(hide_password=False)
        finally:
            admin.exec_driver_sql(f"DROP SCHEMA {schema} CASCADE")


@pytest.fixture
def database_url(new_database):
    with new_database() as url:
        yield url


@pytest.fixture
def server(database_url):
    """A real server with its own database, the real clock and a running sweeper."""
    api_key = "test-key"
    with running(Config(database_url=database_url, api_key=api_key)) as url:
        yield SimpleNamespace(url=url, api_key=api_key, database_url=database_url)
