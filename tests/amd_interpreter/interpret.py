"""Holds AMD images against the CPU. scripts/check-amd-code runs it on every image of a folder."""

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

SAMPLE = Path(__file__).resolve().parents[2] / "data" / "few_points.in"
COMMON_KERNELS = {"start_fits", "compute_brightness"}


@dataclass(frozen=True)
class Case:
    workunit: str
    kernels: set[str]


def short_workunit(degree: int, free_lambert: bool) -> str:
    """Two iterations, and no search for the convexity weight."""
    lines = SAMPLE.read_text().splitlines()
    lines[3] = "1.0 convexity weight"
    lines[4] = f"{degree} {degree} degree and order"
    lines[9] = f"0.1 {free_lambert:d} Lambert coefficient"
    lines[10] = "2 stop condition"
    # With the usual damping the first steps are all rejected, and a broken solve would pass.
    lines[13] = "100 first damping"
    return "\n".join(lines) + "\n"


def long_curve_workunit() -> str:
    """One curve that is too long for one wave: the sample's points on five different days."""
    lines = short_workunit(2, False).splitlines()
    lines[5] = "2 rows"
    lines[10] = "3 stop condition"
    rows = [line.split() for line in lines[15:] if len(line.split()) == 8]
    points = [" ".join([str(float(time) + day), *rest]) for day in range(5) for time, *rest in rows]
    return "\n".join([*lines[:14], "1", f"{len(points)} 0", *points]) + "\n"


LONG_CURVE = Case(long_curve_workunit(), COMMON_KERNELS | {"estimate_brightness", "judge_trials"})
PRODUCTION = Case(
    short_workunit(6, False), COMMON_KERNELS | {"accumulate_normal_equations", "propose_trials"}
)
WIDE = Case(
    short_workunit(10, True), COMMON_KERNELS | {"accumulate_wide_normal_equations", "propose_wide_trials"}
)
USUAL = [PRODUCTION, LONG_CURVE]


def complaint(program: Path, stand_in: Path, case: Case, variant: str, target: str) -> str | None:
    """What is wrong, unless the image's own code gives the CPU's first line at the first try."""
    settings = {"LD_LIBRARY_PATH": str(stand_in), "STAND_IN_DEVICES": target, "STAND_IN_MACHINE_CODE": "1"}

    def run(*options: str) -> subprocess.CompletedProcess[str]:
        command = [str(program), "run", "/dev/stdin", "--lines", "1", *options]
        return subprocess.run(
            command,
            input=case.workunit,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            check=False,
        )

    expected = run("--backend", "cpu", "--threads", "1").stdout
    card = run("--backend", "hip", "--variant", variant)
    interpreted = set(re.findall(r"^stand-in: interpreting (\w+)$", card.stderr, flags=re.MULTILINE))
    if (
        card.returncode == 0
        and card.stdout == expected
        and interpreted >= case.kernels
        and "Fault" not in card.stderr
    ):
        return None
    return f"exit status {card.returncode}\nThe CPU:  {expected}The card: {card.stdout}\n{card.stderr}"


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("stand_in", type=Path)
    parser.add_argument("program", type=Path)
    parser.add_argument("images", type=Path)
    parser.add_argument("--wide", action="store_const", dest="cases", const=[WIDE], default=USUAL)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    images = sorted(options.images.glob("*.hsaco"))
    if not images:
        parser.error(f"{options.images} holds no AMD code")

    def passes(image: Path) -> bool:
        variant, target = image.stem.split(".")
        program = options.program.resolve()
        complaints = (complaint(program, options.stand_in, case, variant, target) for case in options.cases)
        wrong = next(filter(None, complaints), None)
        print(f"{target} {variant}: {wrong or 'right'}\n", end="", flush=True)
        return not wrong

    with ThreadPoolExecutor(options.jobs) as pool:
        right = sum(pool.map(passes, images))
    print(f"{right} of {len(images)} images give the CPU's line")
    return 0 if right == len(images) else 1


if __name__ == "__main__":
    sys.exit(main())
