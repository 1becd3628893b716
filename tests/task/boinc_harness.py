"""The real BOINC client, attached to a small project on the loopback interface.

with Project() as project, Client(folder, project) as client:
    client.install(program)
    project.add_task("a", workunit_bytes)
    client.start()
    report = client.wait_for_report("a")
    result = project.uploads["a"]
"""

import contextlib
import hashlib
import os
import re
import shutil
import signal
import subprocess
import threading
import time
import unittest
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ACCOUNT_KEY = "0123456789abcdef"


def wait_until(condition, what, seconds=120, interval=0.1):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(interval)
    return value


def element(text, name):
    """The client's XML is not always well formed, so it is searched rather than parsed."""
    found = re.search(f"<{name}>(.*?)</{name}>", text, re.DOTALL)
    return found[1] if found else ""


def clients_in(folder):
    """The process ids of the clients that run in this folder, whoever has started them."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "comm").read_text() == "boinc\n" and (process / "cwd").samefile(folder):
                found.append(int(process.name))
    return found


@dataclass
class Report:
    exit_status: int
    stderr: str


class Project:
    """Sends each task once, and keeps what comes back in `uploads` and `reports`, by the task's name."""

    def __init__(self):
        self.uploads = {}
        self.reports = {}
        self.downloads = {}
        self.unsent = []  # XML for the next scheduler reply, one element a line.
        self._reserve = []  # The same, for the next request that asks for work.
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}/boinc/"
        self.folder_name = f"127.0.0.1_{self._server.server_port}_boinc"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def add_task(self, name, workunit, version=10222, plan_class="", flop=1e11, on_request=False):
        self.downloads[name] = workunit
        (self._reserve if on_request else self.unsent).append(f"""<file_info>
<name>{name}</name>
<url>{self.url}download/{name}</url>
<md5_cksum>{hashlib.md5(workunit).hexdigest()}</md5_cksum>
<nbytes>{len(workunit)}</nbytes>
</file_info>
<workunit>
<name>{name}</name>
<app_name>period_search</app_name>
<rsc_fpops_est>{flop}</rsc_fpops_est>
<rsc_fpops_bound>{1e4 * flop}</rsc_fpops_bound>
<rsc_memory_bound>64e6</rsc_memory_bound>
<rsc_disk_bound>1e8</rsc_disk_bound>
<file_ref>
<file_name>{name}</file_name>
<open_name>period_search_in</open_name>
</file_ref>
</workunit>
<file_info>
<name>{name}_out</name>
<generated_locally/>
<upload_when_present/>
<max_nbytes>1e7</max_nbytes>
<upload_url>{self.url}upload</upload_url>
</file_info>
<result>
<name>{name}</name>
<wu_name>{name}</wu_name>
<report_deadline>{int(time.time()) + 7 * 86400}</report_deadline>
<platform>x86_64-pc-linux-gnu</platform>
<version_num>{version}</version_num>
<plan_class>{plan_class}</plan_class>
<file_ref>
<file_name>{name}_out</file_name>
<open_name>period_search_out</open_name>
</file_ref>
</result>
""")

    def _schedule(self, request):
        reply = """<scheduler_reply>
<scheduler_version>720</scheduler_version>
<project_name>Loopback</project_name>
<hostid>1</hostid>
<request_delay>1</request_delay>
<app>
<name>period_search</name>
</app>
"""
        for result in re.findall("<result>(.*?)</result>", request, re.DOTALL):
            name = element(result, "name")
            self.reports[name] = Report(int(element(result, "exit_status")), element(result, "stderr_out"))
            reply += f"<result_ack>\n<name>{name}</name>\n</result_ack>\n"
        wants_work = any(float(seconds) > 0 for seconds in re.findall("req_sec(?:ond)?s>([0-9.]+)", request))
        while wants_work and self._reserve:
            reply += self._reserve.pop(0)
        while self.unsent:
            reply += self.unsent.pop(0)
        return reply + "</scheduler_reply>\n"

    def _receive(self, request):
        header, _, data = request.partition(b"<data>\n")
        if b"<get_file_size>" not in header:
            self.uploads[element(header.decode(), "name").removesuffix("_out")] = data
        return "<data_server_reply>\n<status>0</status>\n<file_size>0</file_size>\n</data_server_reply>\n"

    def _handler(self):
        project = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_GET(self):
                master_page = f"<scheduler>{project.url}cgi</scheduler>\n".encode()
                self.answer(project.downloads.get(self.path.removeprefix("/boinc/download/"), master_page))

            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                if self.path.endswith("/upload"):
                    self.answer(project._receive(body).encode())
                else:
                    self.answer(project._schedule(body.decode(errors="replace")).encode())

            def answer(self, body):
                self.send_response(200)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        return Handler


def _settings(**values):
    return "".join(f"<{name}>{value}</{name}>\n" for name, value in values.items())


class Client:
    """`boinc` and `boinccmd` from the search path, with `folder` as the data directory.

    The client's log is printed if the `with` block ends in an exception.
    """

    def __init__(self, folder, project, gpus=False, options="", environment=None):
        """`options` is more XML for cc_config.xml, such as a <coproc> that declares a GPU by hand."""
        if not shutil.which("boinc"):
            raise unittest.SkipTest("the BOINC client is absent")
        self.folder = Path(folder)
        self.project = project
        self.project_folder = self.folder / "projects" / project.folder_name
        self.project_folder.mkdir(parents=True)
        self.process = None
        self._flags = [] if gpus else ["--no_gpus"]
        self._environment = {
            name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")
        } | (environment or {})

        # The first two keep the client from contacting anything but the project.
        options += _settings(dont_contact_ref_site=1, no_info_fetch=1, suppress_net_info=1)
        options += _settings(skip_cpu_benchmarks=1, allow_multiple_clients=1, report_results_immediately=1)
        # Otherwise tasks run at idle priority, and starve beside another test.
        options += _settings(ncpus=4, no_priority_change=1)
        preferences = _settings(run_if_user_active=1, run_gpu_if_user_active=1, run_on_batteries=1)
        preferences += _settings(suspend_cpu_usage=0, disk_interval=1)
        account = _settings(master_url=project.url, authenticator=ACCOUNT_KEY)
        for name, text in {
            "cc_config.xml": f"<cc_config>\n<options>\n{options}</options>\n</cc_config>\n",
            "global_prefs_override.xml": f"<global_preferences>\n{preferences}</global_preferences>\n",
            f"account_{project.folder_name}.xml": f"<account>\n{account}</account>\n",
            "gui_rpc_auth.cfg": "password\n",
        }.items():
            (self.folder / name).write_text(text)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.stop()
        if failure:
            print(self.log())

    def install(self, program):
        """Does what unzipping an archive into the project directory does. `program` is in a build folder."""
        shutil.copy(program, self.project_folder / "period_search")
        for file in (Path(program).parent / "app_info" / "linux-x86_64").glob("*.xml"):
            shutil.copy(file, self.project_folder)

    def start(self):
        with (self.folder / "client.log").open("a") as log:
            self.process = subprocess.Popen(
                ["boinc", "--dir", self.folder, "--gui_rpc_unix_domain", *self._flags],
                cwd=self.folder,
                env=self._environment,
                stdout=log,
                stderr=log,
            )
        self.wait_for_answer()
        self.update()

    def wait_for_answer(self):
        wait_until(lambda: self._ask("--client_version").returncode == 0, "the client to answer")

    def stop(self):
        """Also one that the installer has started again."""
        for process in clients_in(self.folder):
            with contextlib.suppress(ProcessLookupError):
                os.kill(process, signal.SIGTERM)
        wait_until(lambda: not clients_in(self.folder), "the client to exit")
        if self.process:
            self.process.terminate()
            self.process.wait()
            self.process = None

    def log(self):
        file = self.folder / "client.log"
        return file.read_text(errors="replace") if file.exists() else ""

    def estimate_of(self, name):
        """The seconds that the client expected a finished task to take."""
        job_log = (self.folder / f"job_log_{self.project.folder_name}.txt").read_text()
        return float(re.search(rf"ue (\S+) .* nm {name} ", job_log)[1])

    def _ask(self, *arguments):
        return subprocess.run(
            ["boinccmd", "--unix_domain", *arguments],
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=False,
        )

    def command(self, *arguments):
        answer = self._ask(*arguments)
        answer.check_returncode()
        return answer.stdout

    def update(self):
        self.command("--project", self.project.url, "update")

    def order(self, name, operation):
        """suspend, resume or abort."""
        self.command("--task", self.project.url, name, operation)

    def tasks(self):
        """Each task's fields as `boinccmd --get_tasks` names them, such as "fraction done"."""
        blocks = re.split(r"\d+\) -+\n", self.command("--get_tasks"))[1:]
        tasks = [dict(re.findall(r"^ +(.+?): (.*)$", block, re.MULTILINE)) for block in blocks]
        return {task["name"]: task for task in tasks}

    def wait_for_report(self, name, seconds=120):
        def reported():
            # After a failed task, the client holds its reports back.
            # And one that has just been refused work waits before it asks again.
            task = self.tasks().get(name)
            if name not in self.project.reports and (not task or task["ready to report"] == "yes"):
                self.update()
            return self.project.reports.get(name)

        return wait_until(reported, f"the report of task {name}", seconds, interval=0.5)
