"""A daemon with an admin port, and clients for that and for its source of the type alisa."""

import http.client
import json
import re
import socket
from urllib.parse import urlencode

from driver import PATIENCE, config, wait_until

ALISA = "<source> | type alisa | http_port 0 | udp_port 0 | {} | </source>"


class Reply:
    def __init__(self, port, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
        connection.request("GET" if body is None else "POST", path, body,
                           {name.replace("_", "-"): value for name, value in headers.items()})
        reply = connection.getresponse()
        self.status, self.headers, self.text = reply.status, reply.headers, reply.read().decode()
        connection.close()

    @property
    def json(self):
        assert self.status == 200, self.text
        return json.loads(self.text)


class Admin:
    def __init__(self, process, token=None):
        self.process = process
        self.port = int(re.search(r":(\d+)/", process.said("console listening on"))[1])
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def get(self, path, **parameters):
        return Reply(self.port, f"{path}?{urlencode(parameters)}", **self.headers)

    def ask(self, action, **parameters):
        """As the pages do."""
        return Reply(self.port, f"/console/{action}", urlencode(parameters), **self.headers).json

    def monitor(self, action, **parameters):
        reply = self.get(f"/monitor/{action}/list", **parameters).json
        assert reply["success"], reply
        return reply["data"]

    def total(self, role, measure):
        return sum(part[measure] for part in self.ask("overview")[role])

    def metrics(self):
        lines = [line for line in self.get("/metrics").text.splitlines() if line[0] != "#"]
        return {name: int(value) for name, value in (line.rsplit(" ", 1) for line in lines)}


class Alisa(Admin):
    """`blocks` come after the source, and `keys` are its own."""

    def __init__(self, start, blocks, keys="", token=None, name="setsuna.conf"):
        admin = f"<admin> | port 0 | {f'token {token}' if token else ''} | </admin>"
        process = start("run", config(f"{admin} | {ALISA.format(keys)} | {blocks}", name))
        self.http, self.udp = map(int, re.findall(r"1:(\d+)", process.said("AlisaLog listening")))
        self.forward = process.port() if "type forward | port 0" in blocks else None
        super().__init__(process, token)

    def post(self, *logs, **batch):
        return Reply(self.http, "/log/input", json.dumps({**batch, "logs": logs}))

    def datagram(self, text):
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.sendto(text.encode(), ("127.0.0.1", self.udp))

    def store(self, *logs, **batch):
        """Returns once they can be searched."""
        assert self.post(*logs, **batch).text == "0"
        wait_until(lambda: self.total("output", "sent") == self.total("input", "accepted"))

    def search(self, **parameters):
        return self.monitor("log", **parameters)

    def titles(self, **parameters):
        return [row["title"] for row in self.search(**parameters)["list"]]
