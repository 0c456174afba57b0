"""python -m benchmarks.faults: one line a run. Exits with 1 if any rule was broken."""

import argparse
import asyncio
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.faults import runs
from benchmarks.faults.runs import Fault
from benchmarks.rig.databases import cluster_in, databases

LARGEST_DISK = 2**30
OUTAGES = 5

Run = tuple[str, str, int, Sequence[Fault]]
"""A name, a database, how many servers use it, and the faults in order."""


def _runs(kills: int, disk: Path | None) -> Iterator[Run]:
    with databases("SQLite") as new_database:
        yield "Kills, SQLite, 1 process", new_database(), 1, [runs.kill] * kills
    with cluster_in() as cluster:
        yield "Kills, PostgreSQL, 3 processes", cluster.new_database(), 3, [runs.kill] * kills
        restarts = [runs.restart(cluster)] * OUTAGES
        yield "Restarts, PostgreSQL, 3 processes", cluster.new_database(), 3, restarts
    if disk is None:
        print("The disk was not filled; see --small-disk.", file=sys.stderr)
        return
    with databases("SQLite", disk) as new_database:
        yield "Full disk, SQLite, 1 process", new_database(), 1, [runs.fill(disk)] * OUTAGES
    with cluster_in(disk) as cluster:
        fills = [runs.fill(disk, cluster)] * OUTAGES
        yield "Full disk, PostgreSQL, 3 processes", cluster.new_database(), 3, fills


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.faults", description=__doc__)
    parser.add_argument("--kills", type=int, default=100, help="on each database (default 100)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="runs whose name has this text")
    parser.add_argument(
        "--small-disk", type=Path, help="an empty file system of 200 MB to 1 GB, to be filled"
    )
    options = parser.parse_args()
    if options.small_disk and shutil.disk_usage(options.small_disk).total > LARGEST_DISK:
        parser.error("--small-disk is over 1 GB; mount a tmpfs there")
    broken = False
    print("| Run | Jobs | Answers acknowledged | Faults | Breaches |\n|---|---|---|---|---|")
    for name, url, servers, faults in _runs(options.kills, options.small_disk):
        if options.only not in name:
            continue
        record, breaches = asyncio.run(runs.run(url, faults, servers=servers, seed=options.seed))
        happened = ", ".join(f"{count:,} {what}" for what, count in sorted(record.happened.items()))
        counts = f"{len(record.jobs)} | {len(record.receipts):,} | {happened} | {len(breaches)}"
        print(f"| {name} | {counts} |", *breaches[:20], sep="\n", flush=True)
        broken |= bool(breaches)
    return int(broken)


if __name__ == "__main__":
    sys.exit(main())
