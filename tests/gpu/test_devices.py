"""The choice of a device, and the messages when there is none."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from emulation import DATA, PROGRAM, STAND_IN, environment, require_targets, run

WORKUNIT = DATA / "few_points.in"


def real_hip_runtime():
    """The folder of ROCm's libamdhip64.so.6, which sees no card."""
    runtime = Path(os.environ["HIP_RUNTIME_FOLDER"])
    if not runtime.exists() or Path("/dev/kfd").exists():
        raise unittest.SkipTest("this needs ROCm's runtime, and no AMD GPU")
    return runtime


class HipRuntimes(unittest.TestCase):
    def setUp(self):
        require_targets("gfx906")
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="with a space")))

    def test_an_older_one_serves_a_card_that_the_newer_does_not_see(self):
        (self.folder / "libamdhip64.so.5").symlink_to(STAND_IN / "libamdhip64.so.7")
        libraries = {
            "LD_LIBRARY_PATH": f"{real_hip_runtime()}:{self.folder}",
            "ASAN_OPTIONS": "detect_leaks=0",
        }
        result = run("devices", "--json", "--backend", "hip", env=environment("gfx906") | libraries)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(json.loads(result.stdout)["choice"]["architecture"], "gfx906")

    def test_the_programs_path_may_have_a_space(self):
        command = [shutil.copy(PROGRAM, self.folder), "run", WORKUNIT, "--backend", "hip"]
        # The first allocation comes after the module is loaded.
        env = environment("gfx906", fault="allocation")
        result = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        self.assertIn("injected allocation", result.stderr)


class Choice(unittest.TestCase):
    def choice(self, devices, *options):
        result = run("devices", "--json", *options, env=environment(devices))
        self.assertEqual(result.returncode, 0, result.stderr)
        choice = json.loads(result.stdout)["choice"]
        return choice["backend"], choice["device"], choice["variant"]

    def test_each_architecture_gets_its_variant(self):
        for card, variant in {
            "sm_90": "tensor",
            "sm_70": "fp64",
            "sm_86": "sliced",
            "gfx906": "fp64",
            "gfx1030": "paired",
        }.items():
            with self.subTest(card):
                require_targets(card)
                self.assertEqual(self.choice(card)[2], variant)

    def test_a_later_card_gets_ptx(self):
        require_targets("compute_89")
        self.assertEqual(self.choice("sm_130"), ("cuda", 0, "sliced"))

    def test_a_card_comes_before_an_integrated_gpu(self):
        require_targets("gfx906", "gfx1030")
        self.assertEqual(self.choice("gfx1030:integrated,gfx906"), ("hip", 1, "fp64"))
        self.assertEqual(self.choice("gfx909:integrated,gfx906"), ("hip", 1, "fp64"))

    def test_options_overrule_the_choice(self):
        require_targets("sm_90", "gfx906")
        cards = "sm_90,sm_90,gfx906"
        self.assertEqual(self.choice(cards, "--device", 1, "--variant", "paired"), ("cuda", 1, "paired"))
        self.assertEqual(self.choice(cards, "--backend", "hip"), ("hip", 0, "fp64"))
        self.assertEqual(self.choice(cards, "--backend", "cpu")[0], "cpu")

    def test_without_a_gpu_the_cpu_computes(self):
        self.assertEqual(self.choice("")[0], "cpu")
        self.assertEqual(run("devices", "--device", 0, env=environment("")).returncode, 3)

    def test_hip_is_not_loaded_where_cuda_serves(self):
        require_targets("sm_90")
        env = environment("sm_90,gfx906", fault="allocation") | {"LD_DEBUG": "files"}
        loaded = run("run", WORKUNIT, env=env).stderr
        self.assertIn("libcuda", loaded)
        self.assertNotIn("libamdhip64", loaded)


class Remedies(unittest.TestCase):
    def expect(self, env, options, status, *phrases):
        result = run("run", WORKUNIT, "--lines", 1, *options, env=env)
        self.assertEqual(result.returncode, status, result.stderr)
        for phrase in phrases:
            self.assertIn(phrase, result.stderr)

    def test_no_device(self):
        self.expect(environment(""), ["--backend", "cuda"], 3, "finds no GPU", "Check that a card is fitted")

    def test_the_real_hip_runtime_without_a_device(self):
        env = os.environ | {"LD_LIBRARY_PATH": str(real_hip_runtime()), "ASAN_OPTIONS": "detect_leaks=0"}
        self.expect(env, ["--backend", "hip"], 3, "The AMD driver finds no GPU", "groups video and render")

    def test_old_drivers(self):
        cuda = environment("sm_90", driver_version=11040)
        self.expect(cuda, ["--backend", "cuda"], 3, "too old", "CUDA 11.4", "Install NVIDIA's current driver")
        hip = environment("gfx906", driver_version=40300000)
        self.expect(hip, ["--backend", "hip"], 3, "too old", "HIP 4.3", "Install ROCm's HIP runtime")

    def test_unlisted_cards(self):
        self.expect(environment("sm_35"), ["--backend", "cuda"], 3, "no code", "sm_35", "--backend cpu")
        self.expect(environment("gfx701"), ["--backend", "hip"], 3, "no code", "gfx701", "--backend cpu")

    def test_each_error_of_a_driver_has_its_own_remedy(self):
        require_targets("sm_90", "gfx906")
        for card, when, error, remedy in (
            ("gfx906", "load_error", 218, "Unset HSA_OVERRIDE_GFX_VERSION"),
            ("gfx906", "load_error", 303, "one release that supports the card"),
            ("sm_90", "load_error", 218, "could not compile"),
            ("sm_90", "load_error", 221, "libnvidia-ptxjitcompiler"),
            ("sm_90", "load_error", 46, "--compute-mode=DEFAULT"),
            ("sm_90", "start_error", 46, "--compute-mode=DEFAULT"),
            ("sm_90", "load_error", 805, "nvidia-cuda-mps-control"),
            ("sm_90", "start_error", 805, "nvidia-cuda-mps-control"),
        ):
            with self.subTest(card, when=when, error=error):
                self.expect(
                    environment(card, **{when: error}), ["--variant", "fp64"], 3, f"error {error}", remedy
                )

    def test_the_cpu_says_why_it_steps_in(self):
        self.expect(environment("sm_90", driver_version=11040), [], 0, "(cpu, ", "too old")

    def test_a_device_that_is_not_there(self):
        self.expect(environment("sm_90"), ["--device", 3], 3, "no cuda device 3", "period_search devices")

    def test_variants_that_are_not_there(self):
        require_targets("gfx906")
        self.expect(environment("gfx906"), ["--variant", "tensor"], 2, "It has fp64, paired")
        self.expect(environment("gfx906"), ["--variant", "quick"], 2, 'no variant "quick"')
        self.expect(environment(""), ["--variant", "paired"], 3, "finds no GPU")
