"""Accounts over plain HTTP, on both databases, with a clock that moves only when told."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest
from sqlalchemy import select

from shortlist.api.cookies import CSRF_FIELD, CSRF_HEADER, SESSION_COOKIE
from shortlist.application import create_app
from shortlist.config import Config
from shortlist.jobs import account_links, accounts, keys, sessions
from shortlist.jobs.service import open_service
from shortlist.server import serving
from shortlist.store.tables import metadata
from tests.service.actors import Requester, ok, refused
from tests.service.conftest import Clock

PASSWORD = "correct horse"
NEW_PASSWORD = "battery staple"


class Visitor(httpx.Client):
    def token(self):
        page = self.get("/sign-in", follow_redirects=True).text
        return re.search(r'name="csrf.token" \w+="(\w+)"', page)[1]

    def submit(self, path, **fields):
        return self.post(path, data={CSRF_FIELD: self.token(), **fields})

    def sign_in(self, name="Ada", password=PASSWORD):
        return self.submit("/sign-in", name=name, password=password)

    def redeem(self, link, name="Ada", password=PASSWORD):
        return self.submit(link, name=name, password=password)

    def invite(self):
        return re.search(r'value="(http\S+)"', self.submit("/account/invitations").text)[1]

    @property
    def is_signed_in(self):
        return self.get("/account").status_code == 200


@pytest.fixture(scope="module")
def installation(new_database):
    with (
        new_database() as database_url,
        open_service(Config(database_url=database_url, api_key="first-key"), Clock()) as service,
        serving(create_app(service, sweep=False)) as url,
    ):
        yield service, url


@pytest.fixture
def fresh(installation):
    """A server as it is after its first start."""
    service, url = installation
    with service.database.write() as connection:
        for table in reversed(metadata.sorted_tables):
            connection.execute(table.delete())
    keys.install_first_key(service)
    with ExitStack() as clients:
        yield SimpleNamespace(
            service=service,
            clock=service.clock,
            url=url,
            link=account_links.setup_link(service, url),
            visit=lambda: clients.enter_context(Visitor(base_url=url, timeout=60, trust_env=False)),
        )


@pytest.fixture
def ada(fresh):
    visitor = fresh.visit()
    assert visitor.redeem(fresh.link).status_code == 303
    return visitor


def test_the_first_account_keeps_the_first_keys_jobs_and_outlives_the_key(fresh):
    program = Requester(fresh.visit(), "first-key")
    program.create(title="Made by key")
    ada = fresh.visit()
    ada.redeem(fresh.link)

    (key,) = ok(program.call("GET", "/keys"))["data"]
    ada.submit(f"/account/keys/{key['id']}/revoke")

    refused(program.call("GET", "/jobs"), 401)
    assert "Made by key" in ada.get("/").text


def test_a_stranger_cannot_claim_the_first_account(fresh):
    stranger = fresh.visit()

    assert "/welcome/" not in stranger.get("/", follow_redirects=True).text
    assert stranger.redeem("/welcome/link_guess").status_code == 404
    for password in ("", "first-key"):
        assert stranger.sign_in(keys.FIRST_REQUESTER, password).status_code == 422
    assert not stranger.is_signed_in


def test_every_start_offers_a_link_until_one_is_used_and_then_none_works(fresh):
    second = account_links.setup_link(fresh.service, fresh.url)
    fresh.visit().redeem(fresh.link)

    assert account_links.setup_link(fresh.service, fresh.url) is None
    for link in (fresh.link, second):
        assert fresh.visit().redeem(link, "Eve").status_code == 404


def test_an_invitation_makes_one_account_even_when_used_twice_at_once(fresh, ada):
    Requester(fresh.visit(), "first-key").create(title="Ada's own")
    link, guests = ada.invite(), [fresh.visit() for _ in range(4)]
    with ThreadPoolExecutor() as pool:
        replies = pool.map(lambda guest, name: guest.redeem(link, name), guests, "BCDE")

    assert sorted(reply.status_code for reply in replies) == [303, 404, 404, 404]
    (guest,) = (guest for guest in guests if guest.is_signed_in)
    assert ok(guest.get("/v1/jobs"))["data"] == []


def test_an_invitation_expires_or_is_withdrawn_by_its_sender_only(fresh, ada):
    guest = fresh.visit()
    guest.redeem(ada.invite(), "Bo")
    withdrawn = ada.invite()
    withdraw = re.search(r'action="(\S+/withdraw)"', ada.get("/account").text)[1]
    expiring = ada.invite()

    assert guest.submit(withdraw).status_code == 404
    assert ada.submit(withdraw).status_code == 303
    assert [guest.get(link).status_code for link in (withdrawn, expiring)] == [404, 200]
    fresh.clock.advance(account_links.INVITATION_SECONDS)
    assert guest.get(expiring).status_code == 404


def test_a_refused_name_or_password_is_explained_and_keeps_the_link(fresh, ada):
    keys.requester_named(fresh.service, "lab")
    link, guest = ada.invite(), fresh.visit()
    for name, password, complaint in [
        (" ADA ", PASSWORD, "taken"),
        ("lab", PASSWORD, "taken"),
        (" ", PASSWORD, "Give a name"),
        ("a\x00b", PASSWORD, "Give a name"),
        ("Bo", "short", "Choose a password"),
        ("Bo", "x" * 1001, "Choose a password"),
    ]:
        reply = guest.redeem(link, name, password)
        assert (reply.status_code, complaint in reply.text) == (422, True)

    assert guest.redeem(link, "Zoë", "crème brûlée").status_code == 303
    assert fresh.visit().sign_in("ZOE\u0308", "cre\u0300me brûlée").status_code == 303


def test_guessing_is_throttled_alike_for_real_and_unknown_names(fresh, ada):
    guesser = fresh.visit()
    for name in ("Ada", "Nobody"):
        statuses = [guesser.sign_in(name, "guess").status_code for _ in range(11)]
        assert statuses == [422] * 10 + [429]

    assert guesser.sign_in().status_code == 429
    assert ada.is_signed_in
    fresh.clock.advance(accounts.ATTEMPT_SECONDS)
    assert guesser.sign_in().status_code == 303


def test_a_session_is_new_at_sign_in_and_ends_at_sign_out_or_with_age(fresh, ada):
    visitor, copier = fresh.visit(), fresh.visit()
    before = visitor.get("/sign-in").cookies[SESSION_COOKIE]
    secret = visitor.sign_in().cookies[SESSION_COOKIE]
    copier.cookies[SESSION_COOKIE] = secret
    assert secret != before
    assert copier.is_signed_in

    visitor.submit("/sign-out")
    assert [copier.is_signed_in, ada.is_signed_in] == [False, True]
    fresh.clock.advance(sessions.SESSION_SECONDS)
    assert not ada.is_signed_in
    refused(ada.get("/v1/jobs"), 401)


def test_changing_the_password_needs_the_old_one_and_signs_others_out(fresh, ada):
    other = fresh.visit()
    other.sign_in()
    wrong = ada.submit("/account/password", current="guess", password=NEW_PASSWORD)
    assert (wrong.status_code, other.is_signed_in) == (422, True)

    ada.submit("/account/password", current=PASSWORD, password=NEW_PASSWORD)

    assert [ada.is_signed_in, other.is_signed_in] == [True, False]
    assert other.sign_in().status_code == 422
    assert other.sign_in(password=NEW_PASSWORD).status_code == 303


def test_the_operators_link_restores_a_lost_and_throttled_account(fresh, ada):
    owner = fresh.visit()
    for _ in range(accounts.MAX_ATTEMPTS):
        owner.sign_in(password="forgotten")

    link = account_links.recovery_link(fresh.service, "ada", fresh.url)
    owner.redeem(link, "Ignored", NEW_PASSWORD)

    assert [owner.is_signed_in, ada.is_signed_in] == [True, False]
    assert fresh.visit().sign_in(password=NEW_PASSWORD).status_code == 303


def test_no_password_session_or_link_is_stored_as_it_is(fresh, ada):
    link = ada.invite()
    fresh.visit().sign_in(name=PASSWORD)
    with fresh.service.database.read() as connection:
        stored = str([connection.execute(select(table)).all() for table in metadata.sorted_tables])

    assert "$argon2id$" in stored
    for secret in (PASSWORD, ada.cookies[SESSION_COOKIE], link.rpartition("/")[2]):
        assert secret not in stored


def test_a_change_needs_the_token_of_the_same_session(fresh, ada):
    for token in ("", "é", fresh.visit().token()):
        assert ada.post("/account/keys", data={CSRF_FIELD: token}).status_code == 403
        assert ada.post("/sign-out", data={CSRF_FIELD: token}).status_code == 403
        refused(ada.post("/v1/keys", headers={CSRF_HEADER: token.encode()}), 403)
    forged = fresh.visit().post("/sign-in", data={"name": "Ada", "password": PASSWORD})

    assert forged.status_code == 403
    assert len(ok(ada.get("/v1/keys"))["data"]) == 1
    ok(ada.post("/v1/keys", headers={CSRF_HEADER: ada.token()}), 201)


def test_signing_in_returns_to_the_wanted_page_but_never_to_another_site(fresh, ada):
    visitor = fresh.visit()
    form = visitor.get("/account?after=1").headers["location"]
    signed_in = visitor.submit(form, name="Ada", password=PASSWORD)

    assert signed_in.headers["location"] == "/account?after=1"
    for elsewhere in ("//a.test", "/\\a.test", "/\t/a.test", "https://a.test"):
        assert visitor.get("/sign-in", params={"next": elsewhere}).headers["location"] == "/"
