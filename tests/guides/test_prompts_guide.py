"""The guide's commands, run as they are written but for the ports."""

import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).parents[2]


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
        assert shell.wait(900) == 0, log.read_text()
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
        shell.wait()
    return log.read_text()


def test_five_of_300_prompts_are_picked_though_the_judge_is_killed(tmp_path):
    guide = (ROOT / "docs/guides/prompts.md").read_text(encoding="utf-8")
    script = "".join(re.findall(r"```sh\n(.*?)```", guide, re.DOTALL))
    printed = run(on_free_ports(script), tmp_path)

    def number(pattern):
        return int(re.search(pattern, printed)[1].replace(",", ""))

    assert 0 < number(r"This run gave ([\d,]+) votes") <= 2000 - 200
    assert 2000 <= number(r"In all: ([\d,]+) calls") <= 2000 + 16
    assert number(r"The top 5 of 300, from ([\d,]+) answers") == 2000 + 600
    assert number(r"(\d+) people answered") == 10
    picked = re.findall(r"(prompt-\d+) .* picked", printed.replace("not picked", ""))
    best = re.findall(r"^(prompt-\d+),[\d.]+$", printed, re.MULTILINE)
    assert (len(picked), len(best)) == (5, 8)
    # By chance, one run in 8,000 would get this far. The models' noise cannot be seeded.
    assert len(set(picked) & set(best)) >= 3
