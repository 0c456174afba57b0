"""Simulated people, who join a job one after another: python people.py JOIN_CODE"""

import os
import random
import sys
import time

from shortlist.client import Answer, Worker
from shortlist.schemas.items import ShownItem

NOISE = 0.3
"""The standard deviation of a person's error about one output's quality."""

dice = random.Random(1)


def impression(output: ShownItem | None) -> float:
    assert output is not None
    return dice.gauss(float(output.text.partition("quality=")[2]), NOISE)


def work(person: Worker) -> str:
    """Answer until this person's share is done (`quota`), or the job is (`done`)."""
    while (leases := person.lease(20)).state not in ("quota", "done"):
        person.answer(
            Answer(
                task=task.id,
                choice="left" if impression(task.left) > impression(task.right) else "right",
            )
            for task in leases.tasks
        )
        time.sleep(leases.retry_after)
    return leases.state


def main(join_code: str) -> None:
    people, state = 0, "quota"
    while state == "quota":
        with Worker.join(os.environ["SHORTLIST_URL"], join_code) as person:
            state = work(person)
            people += person.briefing().answered > 0
    print(f"{people} people answered.")


if __name__ == "__main__":
    main(sys.argv[1])
