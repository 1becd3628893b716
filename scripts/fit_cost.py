"""Estimates what a fit costs on a card that is not at hand, from the instructions that it executes.

A kernel costs the cycles of its busiest unit. That is a lower bound, which ignores memory and latency.
Two searches of different lengths are counted, so that their difference has no start-up and no weight search.
"""

import argparse
import csv
import json
import os
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable

START_POLES = 10
# Cycles of one RTX 30 or 40 multiprocessor for a warp instruction; an INT8 one counts as m16n8k32.
# Nsight Compute gets these three in one pass. A second would take many times as long.
GEFORCE_CYCLES = {
    "smsp__inst_executed.sum": ("issue", 1 / 4),
    "sm__inst_executed_pipe_fp64.sum": ("fp64", 16),
    "sm__inst_executed_pipe_tensor_op_imma.sum": ("int8", 4),
}

# By kernel and unit.
Cycles = dict[tuple[str, str], float]


def run(command: list[str], **environment: str) -> subprocess.CompletedProcess[str]:
    outcome = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    # After a fault the search may go on with another variant, whose counts would mislead.
    if outcome.returncode != 0 or "Fault on" in outcome.stderr:
        sys.exit(outcome.stdout + outcome.stderr)
    return outcome


def geforce_cycles(search: list[str]) -> Cycles:
    profiler = ["ncu", "--csv", "--clock-control", "none", "--cache-control", "none"]
    profiler += ["--graph-profiling", "node", "--metrics", ",".join(GEFORCE_CYCLES)]
    lines = run([*profiler, *search, "--backend", "cuda"]).stdout.splitlines()
    cycles: Cycles = defaultdict(float)
    for row in csv.DictReader(line for line in lines if line.startswith('"')):
        unit, each = GEFORCE_CYCLES[row["Metric Name"]]
        cycles[row["Kernel Name"], unit] += each * float(row["Metric Value"].replace(",", ""))
    return cycles


def radeon_cycles(search: list[str], target: str, stand_in: str) -> Cycles:
    """In the time that one SIMD takes for a wave's FP32 instruction."""
    card = {"LD_LIBRARY_PATH": stand_in, "STAND_IN_DEVICES": target}
    listing = json.loads(run([search[0], "devices", "--json"], **card).stdout)
    slowdown = listing["devices"][0]["fp64_slowdown"]
    log = run([*search, "--backend", "hip"], **card, STAND_IN_MACHINE_CODE="1", STAND_IN_LOG="1").stderr
    cycles: Cycles = defaultdict(float)
    for kernel, vector, fp64 in re.findall(r"^stand-in: executed (\w+) (\d+) (\d+)$", log, re.MULTILINE):
        cycles[kernel, "issue"] += int(vector)
        cycles[kernel, "fp64"] += slowdown * int(fp64)
    return cycles


def print_costs(cycles_for: Callable[[int], Cycles], few_lines: int, many_lines: int) -> None:
    few = Counter(cycles_for(few_lines))
    fits = START_POLES * (many_lines - few_lines)
    kernels: dict[str, dict[str, float]] = defaultdict(dict)
    for (kernel, unit), cycles in cycles_for(many_lines).items():
        kernels[kernel][unit] = (cycles - few[kernel, unit]) / fits / 1e6
    if not kernels:
        sys.exit("No kernel was counted.")
    for kernel, units in kernels.items():
        print(f"{kernel:32}", "  ".join(f"{unit} {cycles:.2f}" for unit, cycles in units.items()))
    print(f"{sum(max(units.values()) for units in kernels.values()):.2f} million cycles a fit")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("workunit")
    parser.add_argument("--variant", help="by default sliced, or for a Radeon paired")
    parser.add_argument(
        "--radeon",
        metavar="TARGET",
        help="count in the interpreter of AMD code; by default Nsight Compute counts for a GeForce, "
        "on any NVIDIA card",
    )
    parser.add_argument("--stand-in", default="build/tests/stand_in", metavar="FOLDER")
    options = parser.parse_args()

    variant = options.variant or ("paired" if options.radeon else "sliced")

    def search(lines: int) -> list[str]:
        return [options.program, "run", options.workunit, "--variant", variant, "--lines", str(lines)]

    if options.radeon:
        print_costs(lambda lines: radeon_cycles(search(lines), options.radeon, options.stand_in), 1, 2)
    else:
        print_costs(lambda lines: geforce_cycles(search(lines)), 20, 60)


if __name__ == "__main__":
    main()
