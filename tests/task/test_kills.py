"""A task that is killed, at any moment and again and again, still ends in the same bytes."""

import random
import subprocess
import time
import unittest

from slot import Slot, lasting, uninterrupted, workunit

KILLS = 200


class Kills(unittest.TestCase):
    def start(self, slot, threads):
        slot.set_init_data(checkpoint_period=1e-6)
        slot.start("--backend", "cpu", "--nthreads", str(threads))

    def test_every_killed_task_ends_in_the_bytes_of_an_uninterrupted_one(self):
        task = lasting(workunit("few_points", iterations=2, degree=2), seconds=0.15)
        expected = uninterrupted(task)
        slot = Slot(self, task)
        began = time.monotonic()
        self.start(slot, 1)
        self.assertEqual(slot.process.wait(), 0)
        duration = time.monotonic() - began

        moments = random.Random(1)
        kills = resumptions = 0
        while kills < KILLS:
            slot = Slot(self, task)
            patience = duration / 2
            while True:
                self.start(slot, moments.choice([1, 2]))
                try:
                    self.assertEqual(slot.process.wait(moments.uniform(0, patience)), 0)
                    break
                except subprocess.TimeoutExpired:
                    slot.kill()
                    kills += slot.process.returncode != 0
                    patience *= 1.05  # In case the machine has become busy.
                    if slot.output.exists():
                        self.assertEqual(slot.output.read_bytes(), expected)
                finally:
                    resumptions += "Resuming" in slot.log()
                    self.assertNotIn("Ignoring the checkpoint", slot.log())
            self.assertEqual(slot.output.read_bytes(), expected)
        print(f"{kills} kills, {resumptions} starts from a checkpoint")
        self.assertGreater(resumptions, KILLS / 4)
