"""The program under test, which CMake names."""

import os
import subprocess
from pathlib import Path

PROGRAM = Path(os.environ["PERIOD_SEARCH"])


def run(*arguments, status=0, **environment):
    """Requires the exit status, and returns all that was printed."""
    done = subprocess.run(
        [PROGRAM, *arguments], capture_output=True, text=True, check=False, env=os.environ | environment
    )
    assert done.returncode == status, done
    return done.stdout + done.stderr
