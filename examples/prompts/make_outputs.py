"""Invent what prompts made of test inputs, as a long table on standard output.

    python make_outputs.py PROMPTS INPUTS

Each output states its own quality, which the mock model and the simulated people go by. A prompt's
true quality is in the column `truth`, which Shortlist ignores.
"""

import csv
import random
import sys

LUCK = 0.5
"""The standard deviation of a prompt's quality from one input to the next."""


def main(prompts: int, inputs: int) -> None:
    dice = random.Random(1)
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["item", "input", "output", "truth"])
    for prompt in range(1, prompts + 1):
        truth = dice.gauss(0, 1)
        for test in range(1, inputs + 1):
            output = f"A reply of quality={dice.gauss(truth, LUCK):.2f}"
            table.writerow([f"prompt-{prompt}", f"Customer's email {test}", output, f"{truth:.3f}"])


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
