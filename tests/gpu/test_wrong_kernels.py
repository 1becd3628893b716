"""Cards that compute wrongly or do not open, alone and beside a good one."""

import tempfile
import unittest
from pathlib import Path

from emulation import DATA, environment, require_targets, run, with_curves

SMALL = (DATA / "few_points.in").read_text().splitlines(keepends=True)


class Folder(unittest.TestCase):
    def setUp(self):
        require_targets("sm_90")
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))


class EveryKernel(Folder):
    def workunit(self, degree, rows, curves=SMALL[14:]):
        file = self.folder / "w.in"
        file.write_text("".join([*SMALL[:4], f"{degree} {degree}\n{rows}\n", *SMALL[6:14], *curves]))
        return file

    def sparse(self, *shape):
        file = self.folder / "w.in"
        file.write_text(with_curves(*shape))
        return file

    def expect_caught(self, workunit, fault, cause):
        """The check comes before the search, so the fault has no more chances than the check gives it."""
        with self.subTest(fault):
            result = run("run", workunit, "--variant", "fp64", env=environment("sm_90", fault=fault, log=1))
            self.assertEqual((result.returncode, result.stdout), (1, ""), result.stderr[-500:])
            self.assertIn(f"injected {fault}", result.stderr)
            self.assertRegex(result.stderr, f"computes wrongly.*{cause}")
            self.assertEqual(result.stderr.count("launch start_fits"), 2)

    def test_the_kernels_of_a_production_task(self):
        for fault, cause in {
            "wrong_start": "where the CPU finds",
            "wrong_brightness": "where the CPU finds",
            "wrong_rejection": "a rejected trial has changed",
            "wrong_acceptance": "an accepted trial has not become",
            "wrong_matrix": "normal matrix",
            "wrong_step": "a step does not solve",
            "wrong_trial": "an accepted trial's chi-square",
        }.items():
            self.expect_caught(self.sparse(6, 6, 130, 130), fault, cause)

    def test_the_kernels_of_long_curves(self):
        self.expect_caught(self.sparse(2, 2, 260), "wrong_estimate", "an estimate is further")
        self.expect_caught(self.sparse(2, 2, 260), "wrong_promise", "normal matrix")

    def test_the_kernels_of_small_tasks_in_float_pairs(self):
        for fault, cause in {
            "wrong_first_round": "an accepted trial's chi-square",
            "wrong_promise": "normal matrix",
            "rough_roots": "a step does not solve",
        }.items():
            with self.subTest(fault):
                command = ("run", self.sparse(2, 2, 30, 29), "--variant", "paired", "--lines", 1)
                result = run(*command, env=environment("sm_90", fault=fault))
                self.assertRegex(result.stderr, f"(?s)Fault on [^\n]*{cause}.*again with variant fp64")

    def test_the_kernels_of_high_degrees(self):
        self.expect_caught(self.workunit(10, 6), "wrong_matrix", "normal matrix")
        self.expect_caught(self.workunit(10, 6), "wrong_step", "a step does not solve")

    def test_the_kernel_of_many_curves(self):
        points = [line for line in SMALL[15:] if len(line.split()) == 8][:40]
        curves = ["130\n", *(["40 0\n", *points] * 130)]
        self.expect_caught(self.workunit(1, 2, curves), "wrong_quotient_rule", "normal matrix")


class Regress(Folder):
    def test_a_faulty_variant_fails_although_the_plain_one_steps_in(self):
        workunit = self.folder / "w.in"
        workunit.write_text("".join([*SMALL[:3], "10\n2 2\n2\n", *SMALL[6:10], "2\n", *SMALL[11:]]))
        run("run", workunit, "--backend", "cpu", "-o", self.folder / "w.out")
        self.assertEqual(run("regress", workunit, "--lines", 1, env=environment("sm_90")).returncode, 0)
        faulty = environment("sm_90", fault="wrong_step", fault_variant="tensor")
        result = run("regress", workunit, "--lines", 1, env=faulty)
        self.assertEqual(result.returncode, 1)
        self.assertIn("DIFFERS (device fault)", result.stdout)


class SeveralCards(Folder):
    SCAN = ("scan", DATA / "few_points.in", "--from", 7.31, "--to", 7.32, "--degree", 2, "--rows", 2)

    def scan(self, devices, **settings):
        options = ("--stop", 2, "--variant", "fp64", "--checkpoint", self.folder / "saved")
        result = run(*self.SCAN, *options, env=environment(devices, **settings))
        self.assertEqual(result.returncode, 0, result.stderr)
        return result

    def test_a_scan_finishes_without_a_card_that_fails(self):
        expected = self.scan("sm_90").stdout
        for fault, device in (("wrong_step", 0), ("wrong_step", 1), ("open", 0), ("query", 0)):
            with self.subTest(fault, device=device):
                result = self.scan("sm_90,sm_90", fault=fault, fault_device=device)
                self.assertIn(f"injected {fault}", result.stderr)
                self.assertEqual(result.stdout, expected)

    def test_a_card_that_does_not_open_hides_no_other(self):
        for fault in ("open", "query"):
            env = environment("sm_90,sm_90", fault=fault, fault_device=0)
            workunit = self.folder / "w.in"
            workunit.write_text("".join([*SMALL[:4], "2 2\n2\n", *SMALL[6:10], "2\n", *SMALL[11:]]))
            result = run("run", workunit, "--lines", 1, env=env)
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertIn("cuda device 1", result.stderr)
            self.assertEqual(run("run", workunit, "--device", 0, env=env).returncode, 3)
