import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import msgpack
import pytest

from driver import PATIENCE, ROOT, count, run, status, wait_until


class Client:
    def __init__(self, port, host="127.0.0.1"):
        self.socket = socket.create_connection((host, port), timeout=PATIENCE)
        self.unpacker = msgpack.Unpacker()

    def reply(self):
        """None if the server has closed the connection."""
        while (reply := next(self.unpacker, None)) is None:
            if not (data := self.socket.recv(65536)):
                return None
            self.unpacker.feed(data)
        return reply

    def call(self, method, *arguments):
        self.socket.sendall(msgpack.packb([0, 7, method, arguments]))
        kind, number, error, result = self.reply()
        assert (kind, number) == (1, 7)
        return error or result


@pytest.fixture
def serve(start):
    def start_server(*arguments):
        process = start("-server", "true", "-bindport", "0", *arguments)
        process.number = process.port()
        return process, Client(process.number)

    return start_server


QUIET = ("-trigger", "column0 = never")


def test_next_answers_as_java_setsuna_does_however_the_bytes_are_cut(serve):
    process, client = serve("-query", "select 1 from server")
    client.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    for byte in bytes.fromhex("94 00 d2 ff ff ff fe a4 6e657874 91 92 a2 6161 a2 6262"):
        client.socket.sendall(bytes([byte]))
    assert client.socket.recv(100) == bytes.fromhex("94 01 d2 ff ff ff fe c0 00")
    assert client.call("next", ["too few"]) == -9
    result = process.stop()
    assert (result.status, result.events) == (0, [{"COLUMN0": "aa", "COLUMN1": "bb"}])


def test_other_scalars_are_fields_too(serve):
    process, client = serve("-column", "i f b z raw", "-stream", "s", "-query", "select 1 from s")
    assert client.call(b"next", [-5, 1.5, True, None, b"\xff"]) == 0
    assert process.event() == {"I": "-5", "F": "1.5", "B": "true", "Z": None, "RAW": "\ufffd"}


def test_a_bad_call_gets_a_string_that_old_clients_read_and_the_connection_goes_on(serve):
    _, client = serve(*QUIET)
    client.socket.sendall(msgpack.packb([0, 1, "nope", []]))
    assert client.socket.recv(1000).startswith(bytes.fromhex("94 01 01 da"))
    for arguments in [(), ("a",), (["a"], ["b"]), ([["nested"]],), (["x"] * 1001,)]:
        assert isinstance(client.call("next", *arguments), str)
    assert client.call("next", ["a"]) == 0


def test_a_batch_is_accepted_whole_or_not_at_all(serve):
    process, client = serve()
    assert client.call("next_batch", [["a", "b"], ["c"]]) == -9
    assert isinstance(client.call("next_batch", [["a"], "c"]), str)
    assert client.call("next_batch", []) == 0
    assert client.call("next_batch", [["x"], ["y"]]) == 0
    assert process.stop().column() == ["x", "y"]


def test_notifications_get_no_reply(serve):
    process, client = serve()
    client.socket.sendall(msgpack.packb([2, "next", [["a"]]]) + msgpack.packb([2, "nope", []]))
    assert client.call("next", ["b"]) == 0
    assert process.stop().column() == ["a", "b"]


def test_many_clients_may_send_everything_before_they_read(serve):
    process, _ = serve(*QUIET)

    def send_all(name):
        client = Client(process.number)
        client.socket.sendall(b"".join(msgpack.packb([0, n, "next", [[name]]])
                                       for n in range(30_000)))
        return [client.reply() for _ in range(30_000)] == [[1, n, None, 0] for n in range(30_000)]

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(send_all, "abcd"))
    wait_until(lambda: count("server") == 120_000)


@pytest.mark.parametrize("data, cause", [
    (b"GET / HTTP/1.1\r\n\r\n", None),
    (msgpack.packb([9, 1, "next"]), None),
    (b"\x94\x00\x01\xa4next\x91\x91\xdb\x7f\xff\xff\xff", "32 MiB"),
    (b"\x94\x00\x01\xa4next\x91\xdd\x7f\xff\xff\xff", "32 MiB"),
    (b"\x94\x00\x01\xa4next\x91\xdd\x00\x10\x00\x00", "limit of 1000"),
    (b"\x94\x00\x01\xa4next" + b"\x91" * 70, "limit of 64"),
])
def test_garbage_and_excess_close_that_connection_only(serve, data, cause):
    process, good = serve(*QUIET)
    bad = Client(process.number)
    bad.socket.sendall(data)
    if cause:
        assert cause in bad.reply()[2]
    assert bad.reply() is None
    assert good.call("next", ["a"]) == 0


def test_stalled_connections_do_not_keep_a_good_client_out_or_delay_the_end(serve):
    process, _ = serve(*QUIET)
    stalled = [Client(process.number) for _ in range(500)]
    for client in stalled[::2]:
        client.socket.sendall(b"\x94\x00")
    assert Client(process.number).call("next", ["a"]) == 0
    assert process.stop().status == 0


def test_senders_wait_for_the_engine_and_every_success_is_handled_before_exit(serve):
    process, client = serve()
    client.socket.settimeout(1)
    accepted = 0
    with pytest.raises(TimeoutError):
        while accepted < 1000:
            assert client.call("next", ["x" * 50_000]) == 0
            accepted += 1
    result = process.stop()
    while reply := client.reply():
        accepted += reply[3] == 0
    assert len(result.column()) == accepted


def test_a_first_record_that_lacks_the_rules_column_does_not_end_the_server(serve):
    process, client = serve("-trigger", "column2 > 1")
    assert client.call("next", ["a"]) == 0
    assert "has no column column2" in process.line(process.stderr)
    assert client.call("next", ["b"]) == 0
    assert process.stop().status == 1


def test_offset_debug_and_counts(serve):
    process, client = serve("-offset", "2", "-debug", "on")
    assert client.call("next", ["a", "title"]) == 0
    assert client.call("next_batch", [["skipped"], ["kept"]]) == 0
    assert client.call("next", ["a", "b"]) == -9
    assert 'Server Input=[{"COLUMN0":"kept"}]' in process.line()
    [counts] = status()["processes"]
    assert (counts["accepted"], counts["skipped"], counts["rejected"]) == (1, 2, 1)


def test_it_listens_on_loopback_and_a_port_in_use_is_an_error(start):
    greeting = (process := start("-server", "-bindport", "0")).line(process.stderr)
    assert "127.0.0.1:" in greeting and "-bindaddr 0.0.0.0" in greeting
    port = greeting.split("127.0.0.1:")[1].split()[0]
    for arguments in [("-server", "-bindport", port), ("-httpserver", "-httpbindport", port)]:
        result = run(*arguments)
        assert result.status == 1 and "already in use" in result.err


def test_ipv6(start):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    process = start("-server", "-bindaddr", "::1", "-bindport", "0")
    assert Client(process.port(), "::1").call("next", ["a"]) == 0


def test_the_example_client(serve):
    process, _ = serve()
    subprocess.run([sys.executable, ROOT / "examples/rpc_client.py", str(process.number)],
                   input="web1 95\nweb2 10\n", text=True, check=True, timeout=PATIENCE)
    assert process.stop().column("COLUMN1") == ["95", "10"]
