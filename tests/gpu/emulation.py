"""Runs the program on the stand-in drivers. CMake sets the variables that say where things are."""

import os
import subprocess
import unittest
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

PROGRAM = Path(os.environ["PERIOD_SEARCH"])
STAND_IN = Path(os.environ["STAND_IN_FOLDER"])
DATA = Path(__file__).resolve().parents[2] / "data"


@dataclass(frozen=True)
class Image:
    path: Path
    variant: str
    target: str


IMAGES = [
    Image(Path(os.environ["GPU_IMAGE_FOLDER"]) / name, *name.split(".")[:2])
    for name in os.environ["GPU_IMAGES"].split()
]


def with_curves(degree: int, rows: int, *lengths: int) -> str:
    """A workunit of relative curves. With over 256 points, its trials are judged by a launch of their own."""
    lines = (DATA / "sparse.in").read_text().splitlines(keepends=True)
    points = iter(line for line in lines[15:] if len(line.split()) == 8)
    curves = "".join(f"{length} 0\n" + "".join(islice(points, length)) for length in lengths)
    return "".join([*lines[:4], f"{degree} {degree}\n{rows}\n", *lines[6:14], f"{len(lengths)}\n", curves])


def require_targets(*targets: str) -> None:
    if missing := set(targets) - {image.target for image in IMAGES}:
        raise unittest.SkipTest(f"this build holds no code for {', '.join(sorted(missing))}")


def environment(devices: str, **settings: object) -> dict[str, str]:
    """`fault="lost"` stands for STAND_IN_FAULT=lost."""
    if not (STAND_IN / "libcuda.so.1").exists():
        raise unittest.SkipTest("this build holds no GPU code")
    variables = {f"STAND_IN_{name.upper()}": str(value) for name, value in settings.items()}
    return os.environ | variables | {"LD_LIBRARY_PATH": str(STAND_IN), "STAND_IN_DEVICES": devices}


def run(*arguments: object, env: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    command = [str(word) for word in (PROGRAM, *arguments)]
    return subprocess.run(command, env=env, capture_output=True, text=True, check=False)
