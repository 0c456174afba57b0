import re

import httpx
import pytest
from playwright.sync_api import expect

from shortlist.application import create_app
from shortlist.config import Config
from shortlist.jobs import account_links, views
from shortlist.jobs.service import open_service
from shortlist.server import serving
from shortlist.web.links import is_loopback
from shortlist.web.rendering import duration, number, percent
from tests.service.actors import Caller, ok, refused


def test_the_home_page_invites_a_first_job_and_then_lists_it_as_text(page, site):
    page.goto("/")
    expect(page.get_by_role("link", name="Create your first job")).to_be_visible()

    site.requester.create(title="<b>Logos</b>")
    page.reload()

    expect(page.get_by_role("link", name="<b>Logos</b>")).to_be_visible()


def test_a_colleague_is_invited_makes_a_key_and_signs_in_again(page, new_page, site):
    page.goto("/account")
    page.get_by_role("button", name="Create link").click()
    expect(page.get_by_text("opens on this computer only")).to_be_visible()
    guest = new_page()
    guest.goto(page.get_by_label("Invitation link").input_value())

    def enter():
        guest.get_by_label("Name").fill("Grace")
        guest.get_by_label("Password").fill("a long password")
        guest.keyboard.press("Enter")
        guest.get_by_role("link", name="Account").click()

    enter()
    guest.get_by_role("button", name="Create key").click()
    key = guest.get_by_label("Your new API key").input_value()
    guest.get_by_role("button", name="Sign out").click()
    enter()

    assert ok(Caller(site.http, key).call("GET", "/jobs"))["data"] == []
    expect(guest.get_by_text("Signed in as Grace")).to_be_visible()
    assert key not in guest.content()


def test_copying_works_without_the_clipboard_api_as_on_plain_http(page):
    page.goto("/account")
    page.get_by_role("button", name="Create key").click()
    expect(page.get_by_label("Your new API key")).to_be_visible()
    page.wait_for_load_state()
    page.evaluate("() => delete Navigator.prototype.clipboard")
    page.get_by_role("button", name="Copy").click()
    page.get_by_label("Who is it for?").press("ControlOrMeta+v")

    expect(page.get_by_label("Who is it for?")).to_have_value(re.compile("^sl_"))


def test_scripts_call_the_api_as_the_requester_and_get_its_refusals(page, console):
    console.allow("422")
    page.goto("/")
    price = """async (k) => {
        const { api } = await import("/static/api.js");
        return api("POST", "/v1/plans", { n_items: 9, k, budget: 90 }).then(
            (plan) => plan.tasks, (error) => [error.status, error.errors[0].pointer]);
    }"""

    assert page.evaluate(price, 2) == 90
    assert page.evaluate(price, 9) == [422, "#/k"]


def test_injected_script_does_not_run_and_the_tests_notice_the_attempt(page, console):
    page.goto("/")
    with page.expect_console_message():
        page.evaluate("""() => {
            const script = document.createElement("script");
            script.textContent = "document.title = 'ran'";
            document.body.append(script);
        }""")

    assert page.title() != "ran"
    assert "Content Security Policy" in console.errors.pop()


@pytest.mark.parametrize("path", ["/", "/nowhere", "/static/api.js", "/v1/jobs", "/v1/nowhere"])
def test_responses_carry_the_security_headers(signed_in, path):
    headers = signed_in.get(path).headers

    assert "default-src 'self'" in headers["content-security-policy"]
    assert "unsafe" not in headers["content-security-policy"]
    assert headers["x-content-type-options"] == "nosniff"
    assert headers["referrer-policy"] == "same-origin"


def test_errors_are_pages_outside_the_api_and_problems_within_it(signed_in, monkeypatch):
    monkeypatch.setattr(views, "list_jobs", lambda *_, **__: 1 / 0)
    for path, status in [("/nowhere", 404), ("/jobs/x/result?revision=0", 422), ("/", 500)]:
        page = signed_in.get(path, headers={"Connection": "close"})
        assert (page.status_code, page.headers["content-type"][:9]) == (status, "text/html")
        assert "content-security-policy" in page.headers
    refused(signed_in.get("/v1/jobs/x/result"), 404)


def test_the_cookie_is_secure_only_where_the_browser_is_on_https(tmp_path):
    config = Config(database_url=f"sqlite:///{tmp_path}/a.db", public_url="https://vote.test/")
    with (
        open_service(config) as service,
        serving(create_app(service)) as url,
        httpx.Client(base_url=url, trust_env=False) as http,
    ):
        proxied = http.get("/sign-in", headers={"Host": "vote.test"}).headers["set-cookie"]
        direct = http.get("/sign-in").headers["set-cookie"]
        link = account_links.setup_link(service, config.public_url)

    assert ["Secure" in proxied, "Secure" in direct, "HttpOnly" in direct] == [True, False, True]
    assert link.startswith("https://vote.test/welcome/")


def test_links_that_open_on_one_machine_only_are_recognised():
    own = ["localhost:8000", "app.localhost", "127.0.0.2", "[::1]:80", "0.0.0.0"]
    others = ["192.168.1.20:8000", "localhost.example.org", "[2001:db8::1]"]

    assert [host for host in own + others if is_loopback(f"http://{host}/join/A")] == own


def test_figures_read_naturally_and_are_never_rounded_to_certainty():
    assert [percent(share) for share in (0, 0.004, 0.5, 0.996, 1)] == [
        *("0%", "<1%", "50%", ">99%", "100%")
    ]
    assert [duration(seconds) for seconds in (0, 59.7, 3600, 5400, 3 * 86400)] == [
        *("0 s", "1 min", "1 h", "1 h 30 min", "3 days")
    ]
    assert [number(12345), number(-0.001, 2)] == ["12,345", "0.00"]
