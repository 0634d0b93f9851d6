import http.client
import json
import subprocess
import sys
from urllib.parse import urlsplit

import pytest


class Running:
    """The real command, in a folder of its own."""

    def __init__(self, folder, words):
        command = [sys.executable, "-m", "freedive", "workbench", "--no-browser", *map(str, words)]
        self.process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().split()[-1]
        self.host, self.token = urlsplit(self.url).netloc, urlsplit(self.url).query[6:]

    def request(self, method, path, body=None, **headers):
        link = http.client.HTTPConnection(self.host, timeout=60)
        link.request(method, path, body, headers)
        reply = link.getresponse()
        return reply.status, reply.read().decode()

    def call(self, action, /, **body):
        return json.loads(
            self.request("POST", f"/{action}", json.dumps(body), **{"X-Token": self.token})[1]
        )

    def settled(self):
        """Return the state, once the fit has followed the files."""
        state = {"version": -1, "busy": True}
        while state["busy"]:
            state = (self.call("state", version=state["version"], fit=-1) or {"state": state})[
                "state"
            ]
        return state


@pytest.fixture
def start(tmp_path):
    started = []
    yield lambda *words: started.append(Running(tmp_path, words)) or started[-1]
    for running in started:
        running.process.kill()
        running.process.wait()
