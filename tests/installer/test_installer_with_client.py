"""`install` under the real client, with stock tasks of two versions queued."""

import hashlib
import itertools
import tempfile
import unittest
from pathlib import Path

from boinc_harness import Client, Project, wait_until
from program import run

DATA = Path(__file__).resolve().parents[2] / "data"

# Stands in for the stock app: it leaves a partial output and a state file, and postpones its task.
STOCK_APP = b"""#!/bin/sh
echo "5.00000000 0.1" > "$(sed 's/<[^>]*>//g' period_search_out)"
echo "1 1 0.1" > period_search_state
printf '600\\nstock app\\n' > boinc_temporary_exit
"""

# Neither is in the shipped app_info.xml.
VERSIONS = {"old": (10213, ""), "new": (10230, "fma_linux")}


class SigningKey:
    """The client runs a project's program only if it is signed, with 1024-bit RSA."""

    def __init__(self):
        first, second = itertools.islice(
            (n for n in itertools.count(3 << 510 | 1, 2) if pow(2, n - 1, n) == 1 and n % 65537 != 1), 2
        )
        self.modulus = first * second
        self.secret = pow(65537, -1, (first - 1) * (second - 1))

    @staticmethod
    def hex_lines(*numbers):
        return b"".join(number.to_bytes(128, "big") for number in numbers).hex("\n", 32) + "\n.\n"

    def public_text(self):
        return "1024\n" + self.hex_lines(self.modulus, 65537)

    def sign(self, data):
        padded = b"\x01" + (b"\x00" + hashlib.md5(data).hexdigest().encode()).rjust(126, b"\xff")
        return self.hex_lines(pow(int.from_bytes(padded, "big"), self.secret, self.modulus))


def offer_stock_tasks(project):
    key = SigningKey()
    project.downloads["stock"] = STOCK_APP
    project.unsent.append(f"""<code_sign_key>
{key.public_text()}</code_sign_key>
<file_info>
<name>stock</name>
<url>{project.url}download/stock</url>
<executable/>
<file_signature>
{key.sign(STOCK_APP)}</file_signature>
<nbytes>{len(STOCK_APP)}</nbytes>
</file_info>
""")
    for name, (version, plan_class) in VERSIONS.items():
        project.unsent.append(f"""<app_version>
<app_name>period_search</app_name>
<version_num>{version}</version_num>
<platform>x86_64-pc-linux-gnu</platform>
<plan_class>{plan_class}</plan_class>
<api_version>7.20.5</api_version>
<file_ref>
<file_name>stock</file_name>
<main_program/>
</file_ref>
</app_version>
""")
        project.add_task(name, (DATA / "few_points.in").read_bytes(), version, plan_class)


class RealClient(unittest.TestCase):
    def test_queued_tasks_finish_with_the_new_program(self):
        with (
            tempfile.TemporaryDirectory(prefix="BOINC dätä ") as folder,
            Project() as project,
            Client(folder, project) as client,
        ):
            offer_stock_tasks(project)
            client.start()
            wait_until(
                lambda: len(list(Path(folder).glob("slots/*/period_search_state"))) == 2, "the stock app"
            )
            assert "BOINC is running" in run("install", "--data-dir", folder, status=2)
            client.stop()

            run("install", "--data-dir", folder)
            assert "No new tasks" in run("uninstall", "--data-dir", folder, status=2)
            client.start()
            for name in VERSIONS:
                report = client.wait_for_report(name)
                assert report.exit_status == 0, report
                result = Path(folder) / f"{name}.out"
                result.write_bytes(project.uploads[name])
                run("compare", result, DATA / "few_points.out")
            wait_until(lambda: not client.tasks(), "the client to drop the reported tasks")
            client.stop()
            # Any other mention of the two files would be a complaint.
            assert (
                client.log().count("Found app_")
                == client.log().count("app_info.xml") + client.log().count("app_config.xml")
                == 2
            )

            run("uninstall", "--data-dir", folder)
            assert not list(client.project_folder.iterdir())
