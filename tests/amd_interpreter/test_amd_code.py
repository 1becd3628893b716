"""One image of each wave width, and of each variant, through the interpreter."""

import os
import unittest
from pathlib import Path

from interpret import USUAL, complaint


class MachineCode(unittest.TestCase):
    def assert_right(self, variant, target):
        if f"{variant}.{target}.hsaco" not in os.environ["GPU_IMAGES"].split():
            self.skipTest(f"this build holds no code for {target}")
        program, stand_in = Path(os.environ["PERIOD_SEARCH"]), Path(os.environ["STAND_IN_FOLDER"])
        for case in USUAL:
            if wrong := complaint(program, stand_in, case, variant, target):
                self.fail(wrong)

    def test_64_lanes_give_the_cpus_line(self):
        self.assert_right("fp64", "gfx906")

    def test_32_lanes_give_the_cpus_line(self):
        self.assert_right("paired", "gfx1030")
