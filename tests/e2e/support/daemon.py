"""The real binary and the real hook, kept apart from the machine's own kubeconfig and config."""

import dataclasses
import http.client
import json
import os
import pathlib
import signal
import subprocess
import tempfile

import pytest
import yaml

from support.builders import OWNER
from support.kube_objects import write_snapshot
from support.waiting import free_port, wait_until

ROOT = pathlib.Path(__file__).resolve().parents[3]
BINARY = os.environ.get("BIDGATE_BINARY", str(ROOT / "build/test/bidgate"))
HOOK = ROOT / "scripts/price_script.sh"
SANITIZER_MARKS = ("Sanitizer", "runtime error:")


def clean_env(**extra):
    kept = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
    return {"PATH": os.environ["PATH"], "HOME": "/nonexistent", "BIDGATE_CONFIG": "", **kept,
            **extra}


def run_bidgate(*arguments, stdin="", env=None, cwd=None, timeout=120):
    """Runs a command to its end. The result has returncode, stdout and stderr."""
    result = subprocess.run([BINARY, *map(str, arguments)], input=stdin, text=True, cwd=cwd,
                            capture_output=True, env=clean_env(**(env or {})), timeout=timeout)
    assert not any(mark in result.stderr for mark in SANITIZER_MARKS), result.stderr
    return result


def run_hook(order, owner=OWNER, script=HOOK, **env):
    """As the provider runs it. The order is a dict, or the text itself.

    Whatever the hook notes down is gone afterwards, unless AKASH_HOME or TMPDIR is given.
    """
    text = order if isinstance(order, str) else json.dumps(order) + "\n"
    # The provider allows 10 s, which a sanitized daemon on a busy machine may need.
    env = clean_env(**{"AKASH_OWNER": owner, "AKASH_DENOM": "uact", "BIDGATE_TIMEOUT": "30", **env})
    with tempfile.TemporaryDirectory() as notes:
        return subprocess.run([script], input=text, encoding="utf-8", capture_output=True,
                              env={"TMPDIR": notes} | env, timeout=60)


def fallback_hook(folder):
    """The hook, with a fallback that bids 42."""
    script = folder / "hook.sh"
    script.write_text(run_bidgate("hook", "--fallback", "-", stdin="echo 42").stdout)
    script.chmod(0o755)
    return script


@dataclasses.dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str

    def json(self):
        return json.loads(self.text)


def request(port, method, path, body=None, headers=None, timeout=60):
    """One request to loopback. A dict is sent as JSON."""
    if isinstance(body, (dict, list)):
        body = json.dumps(body)
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=timeout)
    try:
        connection.request(method, path, body.encode() if isinstance(body, str) else body,
                           headers or {})
        response = connection.getresponse()
        binary = response.headers.get_content_type() == "application/octet-stream"
        return Answer(response.status, response.headers,
                      response.read().decode("latin-1" if binary else "utf-8"))
    finally:
        connection.close()


class Daemon:
    """`bidgate serve` in a folder of its own, on a free port.

    config   a dict of the config's keys. server.listen is filled in.
    objects  the cluster, as a snapshot. Leave it out if the config names a cluster.
    files    more files for the folder, as {name: text}.
    prefix   a command to run the daemon under, such as prlimit.
    """

    def __init__(self, folder, config=None, objects=None, token=None, files=None, env=None,
                 prefix=()):
        self.folder = pathlib.Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.config_path = self.folder / "bidgate.yaml"
        self.log_path = self.folder / "daemon.log"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.token = token
        self.env = clean_env(**(env or {}))
        self.prefix = list(prefix)
        self.process = None
        self._base = {"server": {"listen": f"127.0.0.1:{self.port}"}}
        files = dict(files or {})
        if token:
            files["token"] = token + "\n"
            self._base["server"]["token_file"] = "token"
        if objects is not None:
            write_snapshot(self.folder / "cluster.json", objects)
            self._base["cluster"] = {"snapshot": "cluster.json"}
        for name, text in files.items():
            (self.folder / name).write_text(text)
        self.write_config(config or {})

    def write_config(self, config):
        self.config = dict(config)
        for section, keys in self._base.items():
            self.config[section] = keys | config.get(section, {})
        draft = self.folder / "bidgate.yaml.new"
        draft.write_text(yaml.safe_dump(self.config))
        draft.replace(self.config_path)

    def start(self, wait="/health", stderr=None):
        """Waits until the path `wait` answers 200. Use /livez for a daemon that cannot bid."""
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.prefix, BINARY, "serve", "--config", self.config_path], env=self.env,
                stdin=subprocess.DEVNULL, stdout=log, stderr=stderr or log)
        if wait:
            wait_until(lambda: self._answers(wait), lambda: f"{wait}, with the log\n{self.log()}")
        return self

    def _answers(self, path):
        assert self.process.poll() is None, self.log()
        try:
            return self.get(path).status == 200
        except ConnectionError:
            return False

    def stop(self):
        """SIGTERM must end it cleanly, and no sanitizer may have spoken."""
        process, self.process = self.process, None
        if process is None:
            return
        process.send_signal(signal.SIGCONT)
        process.terminate()
        try:
            code = process.wait(60)
        finally:
            process.kill()
            process.wait()
        log = self.log()
        assert code == 0 and not any(mark in log for mark in SANITIZER_MARKS), log[-8000:]

    def kill(self):
        process, self.process = self.process, None
        process.kill()
        process.wait()

    def log(self):
        return self.log_path.read_text(errors="replace")

    def request(self, method, path, body=None, headers=None, auth=True):
        bearer = {"Authorization": f"Bearer {self.token}"} if self.token and auth else {}
        return request(self.port, method, path, body, bearer | (headers or {}))

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, body, **options):
        return self.request("POST", path, body, **options)

    def json(self, path):
        answer = self.get(path)
        assert answer.status == 200, answer.text
        return answer.json()

    def bid(self, order, owner=OWNER):
        """The decision of /v1/bid. With an owner, a bid holds its room."""
        answer = self.post("/v1/bid", order, headers={"X-Akash-Owner": owner} if owner else {})
        assert answer.status == 200, answer.text
        return answer.json()

    def hook(self, order, owner=OWNER, **env):
        address = {"BIDGATE_URL": self.url, "BIDGATE_TOKEN": self.token or ""}
        return run_hook(order, owner, **(address | env))

    def health(self):
        """The checks by name, each with its status (ok, warn or fail) and message."""
        return {check["name"]: check for check in self.get("/health").json()["checks"]}


@pytest.fixture
def start_daemon(tmp_path):
    """Makes and starts a Daemon, and checks after the test that each one stops cleanly."""
    daemons = []

    def start(config=None, objects=None, wait="/health", stderr=None, **options):
        daemon = Daemon(tmp_path / f"daemon-{len(daemons)}", config, objects, **options)
        daemons.append(daemon)
        return daemon.start(wait, stderr)

    yield start
    failures = []
    for daemon in daemons:
        try:
            daemon.stop()
        except (AssertionError, subprocess.TimeoutExpired) as failure:
            failures.append(str(failure))
    assert not failures, "\n".join(failures)
