"""Regenerate the README's pictures in docs/figures/: python docs/screenshots.py

Needs the `test` extra, and `chromium` on the PATH.
"""

import io
import shutil
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from shortlist.cli.dots import DotJudges, create_dots_job
from shortlist.cli.showroom import FINISHED_BUDGET, FINISHED_COUNTS, demo_server, stock
from shortlist.client import Client

FIGURES = Path(__file__).parent / "figures"
WIDTH = 1100
COLOURS = 128


def save(page: Page, name: str, height: int) -> None:
    page.set_viewport_size({"width": WIDTH, "height": height})
    page.wait_for_load_state("networkidle")
    picture = Image.open(io.BytesIO(page.screenshot(animations="disabled"))).convert("RGB")
    small = picture.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    small.save(FIGURES / f"{name}.png", optimize=True)


def half_done_job(client: Client, rng: np.random.Generator) -> str:
    job = create_dots_job(client, "Most dots", FINISHED_COUNTS, FINISHED_BUDGET, rng)
    judges = DotJudges(client, job, 4, rng)
    while (current := client.job(job.id).round).number < 2 or current.answered < current.tasks / 3:
        judges.take_turns()
    return job.id


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("Install Chromium, and put it on the PATH.")
    FIGURES.mkdir(exist_ok=True)
    rng = np.random.default_rng(1)
    with demo_server() as (client, sign_in), sync_playwright() as playwright:
        links = stock(client, sign_in, rng)
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(links.sign_in)

        page.goto(links.result)
        save(page, "result", 900)

        page.goto(f"{client.connection.url}/jobs/{half_done_job(client, rng)}")
        expect(page.locator(".standings")).to_be_visible()
        save(page, "live", 900)

        page.goto(links.judge)
        page.get_by_role("button", name="Start").click()
        expect(page.locator(".task button").first).to_be_enabled()
        save(page, "worker", 720)


if __name__ == "__main__":
    main()
