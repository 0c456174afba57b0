"""python -m benchmarks.crowds DATA_FOLDER: Markdown tables, one section a question."""

import argparse
import sys
import time
from pathlib import Path

from benchmarks.accuracy.crowds import RECORDED
from benchmarks.crowds import cheats, stragglers, turnout
from benchmarks.crowds.simulation import simulated_service
from benchmarks.crowds.study import Study
from shortlist.crowds.recorded import read_crowd
from shortlist.errors import InvalidInputError

SECTIONS = {"cheats": cheats.measure, "stragglers": stragglers.measure, "turnout": turnout.measure}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.crowds",
        description="Run jobs through the service with cheats, stragglers and an unknown turnout. "
        "Every ± and range in brackets is a 95% confidence interval.",
    )
    parser.add_argument("data", type=Path, help="the folder of recorded crowds")
    parser.add_argument("--only", action="append", choices=SECTIONS, help="may be repeated")
    parser.add_argument("--crowd", choices=RECORDED, default="photos-color")
    parser.add_argument("--effort", type=float, default=1.0, help="scales the number of runs")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not 0 < options.effort <= 100 or options.seed < 0:
        parser.error("--effort must be above 0 and at most 100, and --seed at least 0")
    try:
        crowd = read_crowd(options.data / f"{options.crowd}.csv")
    except InvalidInputError as error:
        parser.error(error.detail)
    for name in options.only or SECTIONS:
        started = time.process_time()
        with simulated_service() as service:
            study = Study(service, crowd, RECORDED[options.crowd], options.seed, options.effort)
            print("\n\n".join(SECTIONS[name](study)), end="\n\n", flush=True)
        print(f"{name} took {time.process_time() - started:.0f} CPU seconds", file=sys.stderr)


if __name__ == "__main__":
    main()
