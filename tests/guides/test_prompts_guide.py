"""The guide's commands, on free ports and with smaller numbers.

Set SHORTLIST_TEST_FULL_GUIDE=1 to keep the numbers as they are written.
"""

import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).parents[2]
FULL_SIZE = "SHORTLIST_TEST_FULL_GUIDE"
SMALLER = {
    " 300 50 ": " 60 10 ",
    "--model-budget 2000": "--model-budget 400",
    "--budget 600": "--budget 240",
    "-gt 200": "-gt 40",
    "head -n 8": "head -n 12",
}


def on_free_ports(script):
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        ports = {"8411": one.getsockname()[1], "8412": two.getsockname()[1]}
    return re.sub("|".join(ports), lambda found: str(ports[found[0]]), script)


def run(script, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "TMPDIR": str(folder)}
    log = folder / "log"
    with log.open("w") as output:
        shell = subprocess.Popen(
            ["bash", "-e", "-c", script],
            cwd=ROOT,
            env=environment,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        assert shell.wait(300) == 0, log.read_text()
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
        shell.wait()
    return log.read_text()


def test_the_best_prompts_are_picked_though_the_judge_is_killed(tmp_path):
    guide = (ROOT / "docs/guides/prompts.md").read_text(encoding="utf-8")
    script = "".join(re.findall(r"```sh\n(.*?)```", guide, re.DOTALL))
    for written, smaller in ({} if os.environ.get(FULL_SIZE) else SMALLER).items():
        assert script.count(written) == 1
        script = script.replace(written, smaller)
    printed = run(on_free_ports(script), tmp_path)

    def number(pattern, text=printed):
        return int(re.search(pattern, text)[1].replace(",", ""))

    by_model, by_people = (
        number(rf"--{name} (\d+)", script) for name in ("model-budget", "budget")
    )
    assert 0 < number(r"This run gave ([\d,]+) votes") <= by_model - number(r"-gt (\d+)", script)
    assert by_model <= number(r"In all: ([\d,]+) calls") <= by_model + 16
    assert number(r"The top 5 of \d+, from ([\d,]+) answers") == by_model + by_people
    assert number(r"(\d+) people answered") == by_people / 60
    picked = re.findall(r"(prompt-\d+) .* picked", printed.replace("not picked", ""))
    best = re.findall(r"^(prompt-\d+),[\d.]+$", printed, re.MULTILINE)
    assert (len(picked), len(best)) == (5, number(r"-gr \| head -n (\d+)", script))
    # By chance, one run in 20 would get this far, or in 8,000 at full size. The order in which
    # the mock's noise falls cannot be seeded, so this asks for no more.
    assert len(set(picked) & set(best)) >= 3
