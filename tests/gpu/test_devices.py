"""The choice of a device, and the messages when there is none."""

import json
import os
import unittest
from pathlib import Path

from emulation import DATA, environment, require_targets, run

WORKUNIT = DATA / "few_points.in"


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
            "sm_86": "paired",
            "gfx1030": "fp64",
        }.items():
            with self.subTest(card):
                require_targets(card)
                self.assertEqual(self.choice(card)[2], variant)

    def test_a_later_card_gets_ptx(self):
        require_targets("compute_89")
        self.assertEqual(self.choice("sm_130"), ("cuda", 0, "paired"))

    def test_a_card_comes_before_an_integrated_gpu(self):
        require_targets("gfx906", "gfx1030")
        self.assertEqual(self.choice("gfx1030:integrated,gfx906"), ("hip", 1, "fp64"))
        self.assertEqual(self.choice("gfx1036:integrated,gfx906"), ("hip", 1, "fp64"))

    def test_options_overrule_the_choice(self):
        require_targets("sm_90", "gfx906")
        cards = "sm_90,sm_90,gfx906"
        self.assertEqual(self.choice(cards, "--device", 1, "--variant", "paired"), ("cuda", 1, "paired"))
        self.assertEqual(self.choice(cards, "--backend", "hip"), ("hip", 0, "fp64"))
        self.assertEqual(self.choice(cards, "--backend", "cpu")[0], "cpu")

    def test_without_a_gpu_the_cpu_computes(self):
        self.assertEqual(self.choice("")[0], "cpu")
        self.assertEqual(self.choice("", "--device", 0)[0], "cpu")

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
        runtime = Path(os.environ["HIP_RUNTIME_FOLDER"])
        if not runtime.exists() or Path("/dev/kfd").exists():
            self.skipTest("this needs ROCm's runtime, and no AMD GPU")
        env = os.environ | {"LD_LIBRARY_PATH": str(runtime), "ASAN_OPTIONS": "detect_leaks=0"}
        self.expect(env, ["--backend", "hip"], 3, "The AMD driver finds no GPU", "groups video and render")

    def test_old_drivers(self):
        cuda = environment("sm_90", driver_version=11040)
        self.expect(cuda, ["--backend", "cuda"], 3, "too old", "CUDA 11.4", "Install NVIDIA's current driver")
        hip = environment("gfx906", driver_version=40300000)
        self.expect(hip, ["--backend", "hip"], 3, "too old", "HIP 4.3", "Install ROCm's HIP runtime")

    def test_unlisted_cards(self):
        self.expect(environment("sm_35"), ["--backend", "cuda"], 3, "no code", "sm_35", "--backend cpu")
        self.expect(environment("gfx803"), ["--backend", "hip"], 3, "no code", "gfx803", "--backend cpu")
        self.expect(environment("gfx1033"), ["--device", 0], 3, "HSA_OVERRIDE_GFX_VERSION=10.3.0")

    def test_the_cpu_says_why_it_steps_in(self):
        self.expect(environment("sm_90", driver_version=11040), [], 0, "(cpu, ", "too old")

    def test_a_device_that_is_not_there(self):
        self.expect(environment("sm_90"), ["--device", 3], 3, "no cuda device 3", "period_search devices")

    def test_variants_that_are_not_there(self):
        require_targets("gfx906")
        self.expect(environment("gfx906"), ["--variant", "tensor"], 2, "It has fp64, paired")
        self.expect(environment("gfx906"), ["--variant", "quick"], 2, 'no variant "quick"')
        self.expect(environment(""), ["--variant", "paired"], 3, "finds no GPU")
