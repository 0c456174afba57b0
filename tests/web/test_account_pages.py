"""The home page and the account page. The rules behind them are in test_accounts.py."""

import re

from playwright.sync_api import expect

from tests.service.actors import Caller, ok


def test_the_home_page_invites_a_first_job_and_then_lists_it_as_text(site, signed_in):
    assert "Create your first job" in signed_in.get("/").text

    site.requester.create(title="<b>Logos</b>")

    assert ">&lt;b&gt;Logos&lt;/b&gt;</a>" in signed_in.get("/").text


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
