"""Prints what each architecture's kernels need at the production settings: `ninja kernel_resources`."""

import subprocess
from dataclasses import dataclass
from functools import cache

from emulation import DATA, IMAGES, PROGRAM, Image, environment
from machine_code import Kernel, read_image

PRODUCTION_KERNELS = [
    "start_fits",
    "estimate_brightness",
    "compute_brightness",
    "judge_trials",
    "accumulate_normal_equations",
    "propose_trials",
]
MACHINE_CODE = [image for image in IMAGES if image.path.suffix != ".ptx"]


@dataclass(frozen=True)
class Launch:
    threads: int
    shared_bytes: int


@cache
def kernels_of(image: Image) -> dict[str, Kernel]:
    return read_image(image.path)


def kind_of(image: Image) -> tuple[str, int]:
    return image.variant, kernels_of(image)["judge_trials"].wave_width


def launches_of(image: Image) -> dict[str, Launch]:
    """Launches depend on the variant and the wave width alone, so one card speaks for its kind."""
    return observe_launches(next(other for other in MACHINE_CODE if kind_of(other) == kind_of(image)))


@cache
def observe_launches(image: Image) -> dict[str, Launch]:
    """What the real launch code asks of a stand-in for the image's card. The search is not waited for."""
    command = [str(PROGRAM), "run", str(DATA / "sparse.in"), "--variant", image.variant]
    launches = {}
    with subprocess.Popen(
        command, env=environment(image.target, log=1), stderr=subprocess.PIPE, text=True
    ) as program:
        for line in program.stderr or []:
            if line.startswith("stand-in: launch "):
                name, threads, shared_bytes = line.split()[2:]
                launches[name] = Launch(int(threads), int(shared_bytes))
            if launches.keys() >= set(PRODUCTION_KERNELS):
                break
        program.kill()
    return launches


def describe(kernel: Kernel, launch: Launch) -> str:
    cell = f"{kernel.registers}, {(kernel.static_shared_bytes + launch.shared_bytes) / 1024:.1f} KB"
    if kernel.scratch_bytes > 0:
        cell += f", {kernel.scratch_bytes} B scratch"
    if spills := kernel.hot_spills():
        cell += f" ({spills} accesses in hot loops)"
    return cell


def main() -> None:
    names = PRODUCTION_KERNELS[1:]
    print("Registers a thread, shared memory a block, and any scratch memory a thread.\n")
    print("| Target | Variant |", " | ".join(names), "|")
    print("|---" * (len(names) + 2) + "|")
    for image in MACHINE_CODE:
        cells = [describe(kernels_of(image)[name], launches_of(image)[name]) for name in names]
        print(f"| {image.target} | {image.variant} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
