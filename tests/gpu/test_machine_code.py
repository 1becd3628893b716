"""The compiled kernels of every target in the build."""

import os
import re
import unittest
from pathlib import Path

from emulation import IMAGES, require_targets
from kernel_resources import MACHINE_CODE, kernels_of, launches_of, production_kernels
from machine_code import read_image

PROBES = [Path(path) for path in os.environ["GPU_PROBES"].split(":") if path]
FUSED_FLOATS = r"\b(FFMA|v_(pk_|dual_)?(fma|fmac|mad|mac)_f32)"
# In PTX, only an operation with no rounding mode may be contracted.
CONTRACTIBLE = re.compile(r"\b(add|sub|mul)(\.ftz)?\.f(32|64)\b")


def probes(name):
    return [path for path in PROBES if path.name.startswith(name + ".") and path.suffix != ".ptx"]


def shared_limit(image):
    if image.variant == "tensor":
        return 163 * 1024  # An A100's.
    if image.variant == "sliced":
        return 99 * 1024  # An RTX 30's.
    return (64 if image.target.startswith("gfx") else 48) * 1024


def setUpModule():
    if any(image.path.suffix == ".cubin" for image in IMAGES) and not os.environ["CUDA_TOOLS"]:
        raise unittest.SkipTest("nvdisasm is absent")


class Hazards(unittest.TestCase):
    def test_gfx12_code_waits_for_scalar_registers(self):
        """Without these waits, which clang 19 leaves out, a vector instruction may read a stale value."""
        require_targets("gfx1200", "gfx1201")
        for image in (image for image in MACHINE_CODE if image.target.startswith("gfx12")):
            for name in production_kernels(image):
                with self.subTest(image.path.name, kernel=name):
                    self.assertGreater(kernels_of(image)[name].count(r"\bs_wait_alu\b"), 0)


@unittest.skipUnless(MACHINE_CODE, "this build holds no GPU code")
class Resources(unittest.TestCase):
    def test_no_hot_loop_spills(self):
        for image in MACHINE_CODE:
            with self.subTest(image.path.name):
                kernels = kernels_of(image)
                self.assertTrue(kernels["compute_brightness"].hot_loops)
                self.assertTrue(kernels["accumulate_normal_equations"].hot_loops)
                self.assertEqual(
                    [name for name in production_kernels(image) if kernels[name].hot_spills()], []
                )

    def test_every_launch_is_within_the_limits_of_its_card(self):
        for image in MACHINE_CODE:
            for name in production_kernels(image):
                with self.subTest(image.path.name, kernel=name):
                    kernel, launch = kernels_of(image)[name], launches_of(image)[name]
                    self.assertLessEqual(launch.threads, kernel.most_threads)
                    self.assertLessEqual(
                        kernel.static_shared_bytes + launch.shared_bytes, shared_limit(image)
                    )

    def test_the_compiled_wave_is_the_launched_one(self):
        for image in MACHINE_CODE:
            with self.subTest(image.path.name):
                kernel = kernels_of(image)["judge_trials"]
                self.assertEqual(launches_of(image)["judge_trials"].threads, kernel.wave_width)
                if (
                    image.path.suffix == ".hsaco"
                ):  # Its blocks are limited to the width that the source was told.
                    self.assertEqual(kernel.most_threads, kernel.wave_width)


@unittest.skipUnless(probes("exact"), "this build compiles no GPU code")
class Probes(unittest.TestCase):
    def test_float_pairs_are_not_contracted(self):
        for probe in probes("exact"):
            with self.subTest(probe.name):
                self.assertEqual(read_image(probe)["paired_product_and_sum"].count(FUSED_FLOATS), 3)

    def test_the_ptx_forbids_contraction(self):
        require_targets("sm_90")
        sources = [
            ptx for name in ("paired", "sliced") for ptx in IMAGES[0].path.parent.glob(name + ".*.ptx")
        ]
        self.assertTrue(sources)
        for ptx in sources:
            self.assertIsNone(CONTRACTIBLE.search(ptx.read_text()), ptx.name)

    def test_contraction_would_be_noticed(self):
        self.assertTrue(probes("faulty"))
        for probe in probes("faulty"):
            with self.subTest(probe.name):
                self.assertGreater(read_image(probe)["paired_product_and_sum"].count(FUSED_FLOATS), 3)
                if probe.suffix == ".cubin":
                    self.assertRegex(next(probe.parent.glob("faulty.*.ptx")).read_text(), CONTRACTIBLE)

    def test_a_spill_would_be_noticed(self):
        self.assertTrue(probes("faulty"))
        for probe in probes("faulty"):
            with self.subTest(probe.name):
                self.assertGreater(read_image(probe)["spilling_loop"].hot_spills(), 0)
