import gzip
import hashlib
import json
import os
import socket
import ssl
import struct
import subprocess

import msgpack
import pytest
from fluent.sender import FluentSender

from driver import PATIENCE, certificate, config, curl, free_port, status

SHOW = ("<filter> | type include_tag | </filter> | "
        "<filter> | type include_time | format %s.%E9f | </filter> | "
        "<match> | type stdout | </match> | "
        "<label @ERROR> | <match> | type stdout | </match> | </label>")
TLS = "cert_path cert | private_key_path key"
EVENT_TIME = msgpack.ExtType(0, struct.pack(">II", 1800000000, 123456789))


@pytest.fixture
def serve(start):
    def serve_one(keys=""):
        source = f"<source> | type forward | port 0 | {keys} | </source>"
        process = start("run", config(f"{source} | {SHOW}"))
        process.address = ("127.0.0.1", process.port())
        return process

    return serve_one


class Client:
    def __init__(self, process, context=None):
        self.socket = socket.create_connection(process.address, PATIENCE)
        if context:
            self.socket = context.wrap_socket(self.socket, server_hostname="127.0.0.1")
        self.unpacker = msgpack.Unpacker()

    def send(self, *messages):
        self.socket.sendall(b"".join(map(msgpack.packb, messages)))
        return self

    def reply(self):
        """None once the server has closed."""
        while (message := next(self.unpacker, None)) is None:
            if not (data := self.socket.recv(4096)):
                return None
            self.unpacker.feed(data)
        return message


def packed(*numbers):
    return b"".join(msgpack.packb([EVENT_TIME, {"n": n}]) for n in numbers)


def numbers(process):
    result = process.stop()
    return [event["n"] for event in result.events if "n" in event]


def test_fluent_logger(serve):
    process = serve()
    for precise in (False, True):
        with FluentSender("app", *process.address, nanosecond_precision=precise) as sender:
            assert sender.emit_with_time("login", 1800000000.5 if precise else 1800000000,
                                         {"user": "é", "ok": True, "ids": [1]})
        assert process.event() == {"user": "é", "ok": True, "ids": [1], "tag": "app.login",
                                   "time": f"1800000000.{5 if precise else 0}00000000"}


def test_all_four_modes_are_acknowledged(serve):
    process = serve()
    client = Client(process).send(
        None,
        ["a", EVENT_TIME, {"n": 1}, {"chunk": "one\n"}],
        ["a", [[EVENT_TIME, {"n": 2}], [[EVENT_TIME, {"meta": 1}], {"n": 3}]], {"chunk": "two"}],
        ["a", packed(4, 5), {"size": 2, "compressed": "text", "chunk": "three"}],
        ["a", gzip.compress(packed(6)) + gzip.compress(packed(7)),
         {"compressed": "gzip", "chunk": "four"}],
        ["a", [EVENT_TIME, {}], {"n": 8}],
        ["a", packed(9)])
    assert [client.reply()["ack"] for _ in range(4)] == ["one\n", "two", "three", "four"]
    assert process.events(9) == [{"n": n, "tag": "a", "time": "1800000000.123456789"}
                                 for n in range(1, 10)]


def test_bytes_may_come_one_by_one_and_tags_keep_their_order(serve):
    process = serve()
    client = Client(process)
    for byte in msgpack.packb(["a", 1, {"n": 0}]):
        client.socket.sendall(bytes([byte]))
    client.send(*(["ab"[n % 2], 1, {"n": n}] for n in range(1, 500)))
    events = process.events(500)
    assert [event["n"] for event in events if event["tag"] == "a"] == list(range(0, 500, 2))


def test_the_json_form(serve):
    process = serve()
    client = Client(process)
    client.socket.sendall(b'["a",1800000000,{"n":"]\\""}]\n ["a",[[0,{"n":2}]],{"chunk":"c"}]')
    assert json.loads(client.socket.recv(100)) == {"ack": "c"}
    assert numbers(process) == [']"', 2]


def test_a_chunk_that_comes_again_is_acknowledged_and_not_counted(serve):
    process = serve()
    for chunk, n in [("x", 1), ("x", 1), ("y", 2), ("x", 1)]:
        assert Client(process).send(["a", packed(n), {"chunk": chunk}]).reply() == {"ack": chunk}
    assert status()["processes"][0]["accepted"] == 2
    assert numbers(process) == [1, 2]


def test_a_bad_entry_costs_only_itself(serve):
    process = serve()
    entries = [[1, {"n": 1}], [1, "text"], ["soon", {"a": 1}], 5, [1, {"n": 2}]]
    assert Client(process).send(["a", entries, {"chunk": "c"}]).reply() == {"ack": "c"}
    events = process.stop().events
    assert [event["n"] for event in events if "n" in event] == [1, 2]
    assert [event["message"] for event in events if "error" in event] == ['"text"', '{"a":1}', "5"]


@pytest.mark.parametrize("message, cause", [
    (["a", packed(2)[:-1], {"chunk": "c"}], "cut short"),
    (["a", b"junk", {"chunk": "c", "compressed": "gzip"}], "gzip"),
    (["a", gzip.compress(bytes(40 << 20)), {"chunk": "c", "compressed": "gzip"}], "32 MiB"),
    (["a", b"", {"chunk": "c", "compressed": "zstd"}], "zstd"),
    (["a" * 2000, 1, {}], "1,024"),
    ("words", "not Forward")], ids=lambda value: value if isinstance(value, str) else "")
def test_a_damaged_message_gets_no_ack(serve, message, cause):
    process = serve()
    client = Client(process).send(["a", packed(1), {"chunk": "good"}], message)
    assert (client.reply(), client.reply()) == ({"ack": "good"}, None)
    assert cause in process.said("refused")
    assert numbers(process) == [1]


def test_a_heartbeat_is_answered(serve):
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.settimeout(PATIENCE)
        udp.sendto(b"\0", serve().address)
        assert udp.recv(9) == b"\0"


def test_the_shared_key(serve):
    def digest(*parts):
        return hashlib.sha512("".join(parts).encode()).hexdigest()

    process = serve("shared_key s3cret | self_hostname ours")
    for key, n in ("s3cret", 1), ("wrong", 2):
        client = Client(process)
        nonce = client.reply()[1]["nonce"]
        client.send(["PING", "theirs", "salt", digest("salt", "theirs", nonce, key), "", ""],
                    ["a", packed(n), {"chunk": key}])
        if key == "wrong":
            assert (client.reply()[:2], client.reply()) == (["PONG", False], None)
        else:
            assert client.reply() == ["PONG", True, "", "ours", digest("salt", "ours", nonce, key)]
            assert client.reply() == {"ack": key}
    client = Client(process).send(["a", packed(3)])
    assert [client.reply()[0], client.reply()[1], client.reply()] == ["HELO", False, None]
    assert numbers(process) == [1]


def test_tls(serve):
    certificate()
    process = serve(TLS)
    assert Client(process).send(["a", packed(0), {"chunk": "plain"}]).socket.recv(1) != b"\x81"
    client = Client(process, ssl.create_default_context(cafile="cert"))
    client.send(["a", [[1, {"pad": "x" * 100000}]], {"chunk": "large"}])
    assert len(process.event()["pad"]) == 100000
    assert client.reply() == {"ack": "large"}
    assert client.send(["a", packed(1), {"chunk": "c"}]).reply() == {"ack": "c"}
    assert numbers(process) == [1]


@pytest.mark.skipif("FLUENT_BIT" not in os.environ, reason="FLUENT_BIT does not name its binary")
@pytest.mark.parametrize("keys, options", [
    ("", ""), ("", "require_ack_response=on compress=gzip"), ("", "time_as_integer=on"),
    ("shared_key k", "shared_key=k require_ack_response=on"),
    (f"shared_key k | {TLS}", "shared_key=k require_ack_response=on tls=on tls.ca_file=cert")])
def test_fluent_bit(serve, keys, options):
    certificate()
    process = serve(keys)
    port = str(free_port())
    options = " -p ".join(f"host=127.0.0.1 port={process.address[1]} {options}".split()).split()
    agent = subprocess.Popen([os.environ["FLUENT_BIT"], "-f", "0.2", "-i", "http", "-p",
                              "listen=127.0.0.1", "-p", f"port={port}", "-o", "forward", "-m", "*",
                              "-p", *options])
    try:
        curl("--retry", "9", "--retry-connrefused", "--json", '[{"n":1},{"n":2}]',
             f"http://127.0.0.1:{port}/bit")
        assert [(each["tag"], each["n"]) for each in process.events(2)] == [("bit", 1), ("bit", 2)]
    finally:
        agent.terminate()
        agent.wait()
    result = process.stop()
    assert (result.events, result.err) == ([], "")


def test_numbers_keep_their_values(serve):
    process = serve()
    with socket.create_connection(process.address) as client:
        client.sendall(b'\n["t",1,{"a":1234567.125,"b":[8589934592.0,-70000,"\\u00e9",null]}]')
    event = process.event()
    assert (event["a"], event["b"]) == (1234567.125, [8589934592, -70000, "\xe9", None])
    Client(process).send(["t", None, {"at": EVENT_TIME}])
    assert process.event()["at"] == 1800000000.123456789


def test_a_large_chunk_is_taken_whole_or_not_at_all(serve):
    process = serve()
    entries = packed(*range(1000))
    cut_short = ["t", entries[:-1], {"chunk": "c"}]
    assert Client(process).send(["t", 1, {"n": -1}], cut_short).reply() is None
    for _ in range(2):
        assert Client(process).send(["t", entries, {"chunk": "c"}]).reply() == {"ack": "c"}
    assert [event["n"] for event in process.stop().events] == list(range(-1, 1000))
