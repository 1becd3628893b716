"""A task's directory, run by hand or under a stand-in for the client that speaks through shared memory."""

import mmap
import os
import resource
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from boinc_harness import ACCOUNT_KEY, element, wait_until

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("PERIOD_SEARCH", ROOT / "build" / "period_search")).resolve()

# The shared memory is eight channels. A channel's first byte says that its text is unread.
CHANNEL_BYTES = 1024
CONTROL, STATUS = 0, 5 * CHANNEL_BYTES


def stretched(text, factor):
    """The workunit with that many times the periods. Its first lines stay the same."""
    header, _, rest = text.partition(b"\n")
    first, step, last, free = map(float, header.split()[:4])
    last = 1 / (1 / first - factor * (1 / first - 1 / last))
    return f"{first} {step} {last} {free:.0f}\n".encode() + rest


def workunit(name, iterations=None, degree=None):
    lines = (ROOT / "data" / f"{name}.in").read_bytes().splitlines(keepends=True)
    if degree:
        lines[4:6] = b"%d %d\n" % (degree, degree), b"%d\n" % degree
    if iterations:
        lines[10] = b"%d\n" % iterations
    return b"".join(lines)


def compare(result, reference):
    """Raises unless the result's bytes agree with the reference file."""
    subprocess.run([PROGRAM, "compare", "/dev/stdin", reference], input=result, check=True)


@cache
def uninterrupted(text):
    """The result of a CPU that is left alone."""
    command = [PROGRAM, "run", "/dev/stdin", "--backend", "cpu", "--threads", "1"]
    return subprocess.run(command, input=text, capture_output=True, check=True).stdout


def lasting(text, seconds):
    """The workunit, stretched to take about that long on this machine and in this build."""
    # Only the sum of user and system time is exact. A short run may have none of either.
    began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    uninterrupted.__wrapped__(text)
    taken = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - began
    return stretched(text, max(1, seconds / taken))


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Slot:
    def __init__(self, test, text):
        self.folder = Path(test.enterContext(tempfile.TemporaryDirectory()), "slots", "0")
        self.folder.mkdir(parents=True)
        self.input = self.folder / "period_search_in"
        self.output = self.folder / "period_search_out"
        self.checkpoint = self.folder / "period_search_checkpoint"
        self.input.write_bytes(text)
        self.process = None
        self.memory = None
        test.addCleanup(self.kill)

    def set_init_data(self, **values):
        values = {"authenticator": ACCOUNT_KEY, "shm_key": -1, "fraction_done_end": 1} | values
        elements = "".join(f"<{name}>{value}</{name}>\n" for name, value in values.items())
        (self.folder / "init_data.xml").write_text(f"<app_init_data>\n{elements}</app_init_data>\n")

    def attach(self, **init_data):
        """Makes this process the task's client. As a real one does, it puts links under the logical names."""
        self.set_init_data(**{"client_pid": os.getpid()} | init_data)
        with (self.folder / "boinc_mmap_file").open("w+b") as file:
            file.truncate(8 * CHANNEL_BYTES)
            self.memory = mmap.mmap(file.fileno(), 0)
        if self.input.name == "period_search_in":
            self.input = self.input.rename(self.folder / "workunit")
            self.output = self.folder / "result"
            (self.folder / "period_search_in").write_text("<soft_link>workunit</soft_link>\n")
            (self.folder / "period_search_out").write_text("<soft_link>result</soft_link>\n")

    def start(self, *arguments, environment=None, **options):
        (self.folder / "stderr.txt").unlink(missing_ok=True)
        with (self.folder / "stderr.txt").open("a") as log:
            self.process = subprocess.Popen(
                [PROGRAM, *arguments],
                cwd=self.folder,
                stderr=log,
                env=os.environ | (environment or {}),
                **options,
            )

    def run(self, *arguments, **options):
        self.start(*arguments, **options)
        return self.process.wait(120)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def log(self):
        return (self.folder / "stderr.txt").read_text()

    def send(self, order):
        message = f"\x01<{order}/>\0".encode()
        self.memory[CONTROL + 1 : CONTROL + len(message)] = message[1:]
        self.memory[CONTROL] = 1
        wait_until(lambda: self.memory[CONTROL] == 0, f"the task to read {order}", interval=0.01)

    def next_fraction_done(self):
        wait_until(lambda: self.memory[STATUS], "a status message", interval=0.01)
        message = self.memory[STATUS + 1 : STATUS + CHANNEL_BYTES].partition(b"\0")[0].decode()
        self.memory[STATUS] = 0
        return float(element(message, "fraction_done") or 0)

    def finish_status(self):
        """What the task has told the client through boinc_finish, or None."""
        file = self.folder / "boinc_finish_called"
        return int(file.read_text()) if file.exists() else None

    def postponement(self):
        """The reason that the volunteer is shown, or None."""
        file = self.folder / "boinc_temporary_exit"
        if not file.exists():
            return None
        delay, reason, notice = file.read_text().splitlines()
        assert int(delay) >= 60 and len(reason.encode()) < 255 and notice == "notice"
        return reason
