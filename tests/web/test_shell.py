from playwright.sync_api import expect


def test_the_home_page_invites_a_first_job_and_then_lists_it_as_text(page, site):
    page.goto("/")
    expect(page.get_by_role("link", name="Create your first job")).to_be_visible()

    site.requester.create(title="<b>Logos</b>")
    page.reload()

    expect(page.get_by_role("link", name="<b>Logos</b>")).to_be_visible()
