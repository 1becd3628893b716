"""Prints what each architecture's kernels need at the production settings: `ninja kernel_resources`."""

import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache

from emulation import IMAGES, PROGRAM, Image, environment, with_curves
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


def production_kernels(image: Image) -> list[str]:
    if image.variant != "tensor":
        return PRODUCTION_KERNELS
    absent = ("estimate_brightness", "propose_trials")
    return [*(name for name in PRODUCTION_KERNELS if name not in absent), "propose_tensor_trials"]


@dataclass(frozen=True)
class Launch:
    threads: int
    shared_bytes: int


@cache
def kernels_of(image: Image) -> dict[str, Kernel]:
    return read_image(image.path)


def kind_of(image: Image) -> tuple[str, str, int]:
    return image.path.suffix, image.variant, kernels_of(image)["judge_trials"].wave_width


def launches_of(image: Image) -> dict[str, Launch]:
    """Launches depend on the vendor, variant and wave width alone, so one card speaks for its kind."""
    return observe_launches(next(other for other in MACHINE_CODE if kind_of(other) == kind_of(image)))


@cache
def observe_launches(image: Image) -> dict[str, Launch]:
    """What the real launch code asks of a stand-in for the image's card. The search is not waited for."""
    launches = {}
    with tempfile.NamedTemporaryFile("w") as workunit:
        print(with_curves(6, 6, 260), end="", file=workunit, flush=True)
        command = [str(PROGRAM), "run", workunit.name, "--variant", image.variant]
        program = subprocess.Popen(
            command, env=environment(image.target, log=1), stderr=subprocess.PIPE, text=True
        )
        for line in program.stderr or []:
            if line.startswith("stand-in: launch "):
                name, threads, shared_bytes = line.split()[2:]
                launches[name] = Launch(int(threads), int(shared_bytes))
            if launches.keys() >= set(production_kernels(image)):
                break
        program.kill()
        program.communicate()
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
        launches = launches_of(image)
        own = [*names[:-1], production_kernels(image)[-1]]
        cells = [
            describe(kernels_of(image)[name], launches[name]) if name in launches else "" for name in own
        ]
        print(f"| {image.target} | {image.variant} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
