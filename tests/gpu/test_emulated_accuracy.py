"""The real kernel source and launch code, behind both vendors' loaders, against the stock app's results."""

import json
import unittest

from emulation import DATA, environment, require_targets, run


class EmulatedAccuracy(unittest.TestCase):
    def check(self, card, variant, case, lines):
        require_targets(card)
        result = run(
            "regress", DATA / f"{case}.in", "--lines", lines, "--variant", variant, "--json", env=environment(card)
        )
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertNotIn("again", result.stderr)  # A retry would hide a fault behind the plain variant.
        report = json.loads(result.stdout)
        self.assertIn(f"{card}, driver", report["processor"])
        self.assertEqual(report["same_fit"], lines)

    def test_cuda_tensor(self):
        self.check("sm_90", "tensor", "few_points", 4)

    def test_cuda_fp64(self):
        self.check("sm_90", "fp64", "few_points", 4)

    def test_cuda_paired(self):
        self.check("sm_90", "paired", "few_points", 4)

    def test_hip_fp64_with_32_lanes(self):
        self.check("gfx1030", "fp64", "few_points", 4)

    def test_hip_paired_with_32_lanes(self):
        self.check("gfx1030", "paired", "few_points", 4)

    def test_hip_fp64_with_64_lanes(self):
        self.check("gfx906", "fp64", "few_points", 4)

    def test_hip_paired_with_64_lanes(self):
        self.check("gfx906", "paired", "few_points", 4)
