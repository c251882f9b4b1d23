import gzip
import http.client
import json
import os
import resource
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgpack
import pytest

from driver import PATIENCE, ROOT, count, sql, wait_until


class Server:
    def __init__(self, process):
        self.process = process
        self.port = process.port()

    def curl(self, path, *arguments, body=None):
        """The status, and the body."""
        sending = ["--data-binary", "@-"] if body is not None else []
        done = subprocess.run(
            ["curl", "-sS", "--noproxy", "*", "-w", "%{http_code}", *sending, *arguments,
             f"http://127.0.0.1:{self.port}{path}"],
            input=body, capture_output=True, timeout=PATIENCE, check=True)
        return int(done.stdout[-3:]), done.stdout[:-3].decode()

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=PATIENCE)

    def exchange(self, data):
        """All that the server sends before it closes the connection."""
        with self.connect() as connection:
            connection.sendall(data)
            return connection.makefile("rb").read()


@pytest.fixture
def serve(start):
    return lambda *arguments, **settings: Server(
        start("-httpserver", "true", "-httpbindport", "0", *arguments, **settings))


OK = (200, "")


def test_a_query_or_a_form_is_one_record_with_keys_in_any_order(serve):
    server = serve()
    assert server.curl("/?host=a+b&load=%e6%99%82") == OK
    assert server.curl("/any/path", "-d", "LOAD=2&host=c") == OK
    assert server.curl("/", "-F", "load=3", "-F", "host=d") == OK
    assert server.curl("/?host=e&load=4", "-X", "POST") == OK
    assert server.curl("/", "-d", "host=f&load=" + "9" * 20_000) == OK
    events = server.process.stop().events
    assert events[:2] == [{"HOST": "a b", "LOAD": "時"}, {"HOST": "c", "LOAD": "2"}]
    assert [event["HOST"] for event in events[2:]] == ["d", "e", "f"]


def test_other_keys_get_400_and_the_reason(serve):
    server = serve("-column", "host load")
    for query in ["host=a", "host=a&load=1&more=2", "host=a&lode=1"]:
        status, body = server.curl(f"/?{query}")
        assert status == 400 and "the stream's columns are HOST LOAD" in body
    assert "twice" in server.curl("/?host=a&HOST=b")[1]
    assert server.process.stop().events == []


def test_a_request_with_no_parameters_stores_nothing(serve):
    server = serve()
    assert server.curl("/favicon.ico") == server.curl("/", "-X", "POST") == OK
    assert server.curl("/", "-I")[0] == 200
    assert server.curl("/?a=1", "-X", "DELETE")[0] == 405
    assert server.curl("/?a=1") == OK
    assert server.process.stop().events == [{"A": "1"}]


def test_the_context(serve):
    server = serve("-httpcontext", "setsuna")
    paths = ["/setsuna", "/setsuna/", "/", "/setsunas"]
    statuses = [server.curl(f"{path}?a=1")[0] for path in paths]
    assert statuses == [200, 200, 404, 404]


RECORDS = [{"host": "a", "Load": 1.5, "up": True}, {"host": "b", "tags": {"x": [1, None]}}]
BODIES = {
    "array": json.dumps(RECORDS, indent=1).encode(),
    "lines": "".join(json.dumps(record) + "\n" for record in RECORDS).encode(),
    "msgpack": msgpack.packb(RECORDS),
    "msgpack stream": b"".join(map(msgpack.packb, RECORDS)),
}


@pytest.mark.parametrize("name", BODIES)
def test_bodies_keep_their_names_and_types(serve, name):
    server = serve()
    body = BODIES[name]
    content_type = "Content-Type: application/" + ("msgpack" if "msgpack" in name else "json")
    assert server.curl("/", body=body) == OK
    assert server.curl("/", "-H", content_type, "-H", "Transfer-Encoding: chunked", body=body) == OK
    assert server.curl("/", "-H", "Content-Encoding: gzip",
                       body=gzip.compress(body[:9]) + gzip.compress(body[9:])) == OK
    assert server.process.stop().events == RECORDS * 3


def test_a_body_is_accepted_whole_or_not_at_all(serve):
    server = serve()
    lines = BODIES["lines"]
    for body, cause in [(lines + b'{"a":', "record 3"), (BODIES["msgpack"][:-1], "cut short"),
                        (gzip.compress(lines)[:-4], "gzip"), (b"hello", "not a form")]:
        status, reason = server.curl("/", body=body)
        assert status == 400 and cause in reason
    assert server.curl("/?host=a", body=lines)[0] == 400
    assert server.process.stop().events == []


def test_a_key_may_come_later_and_is_null_until_then(serve):
    server = serve("-trigger", "status = 500", "-trigger", "ok = false",
                   "-query", "select 1 from server having count(*) = 3 and count(status) = 2")
    for body in ['{"a":1}', '{"status":200,"ok":false}', '{"status":5e2,"ok":false}']:
        assert server.curl("/", "-d", body) == OK
    assert server.process.line() == '{"status":5e2,"ok":false}\n'
    assert sql("select a, status, ok from server") == [
        {"a": 1, "status": None, "ok": None}, {"a": None, "status": 200, "ok": 0},
        {"a": None, "status": 500, "ok": 0}]
    assert server.process.stop().status == 0


def test_a_key_that_comes_later_changes_no_name_in_a_rule(serve):
    server = serve("-eventquery", "select a * 2 as n, * from server where n >= 4 and a = :a")
    assert server.curl("/", "-d", '{"a":2} {"a":3,"n":0,"b":1}') == OK
    _, [second] = server.process.stop().events
    assert (second["N"], second["B"]) == ("6", "1")


def test_a_key_that_never_comes_is_reported(serve):
    server = serve("-trigger", "staus = 500")
    assert server.curl("/", "-d", '{"status":500}') == OK
    result = server.process.stop()
    assert result.status == 1
    assert "did you mean status?" in result.err and "ever had staus" in result.err


def test_both_servers_feed_one_stream_with_one_offset(start):
    process = start("-server", "-bindport", "0", "-httpserver", "-httpbindport", "0",
                    "-offset", "2", "-column", "a b")
    rpc_port = process.port()
    server = Server(process)
    assert server.curl("/?skipped=1") == server.curl("/", "-d", '[{"x":1},{"x":2}]') == OK
    with socket.create_connection(("127.0.0.1", rpc_port), timeout=PATIENCE) as rpc:
        rpc.sendall(msgpack.packb([0, 0, "next", [["1", "2"]]]))
        assert msgpack.unpackb(rpc.recv(100)) == [1, 0, None, 0]
    assert server.curl("/?b=4&a=3") == OK
    assert process.stop().events == [{"x": 2}, {"A": "1", "B": "2"}, {"A": "3", "B": "4"}]


@pytest.mark.parametrize("by_option", [True, False])
def test_the_token(serve, by_option):
    server = (serve("--token", "s3cret") if by_option
              else serve(env=dict(os.environ, SETSUNA_TOKEN="s3cret")))
    assert server.curl("/?a=1")[0] == 401
    assert server.curl("/", "-d", "a=2", "-H", "Authorization: Bearer s3cre")[0] == 401
    assert server.curl("/?a=3", "--oauth2-bearer", "s3cret") == OK
    result = server.process.stop()
    assert result.column("A") == ["3"] and "s3cre" not in result.err


def test_what_a_browser_sends_for_another_site_is_refused(serve):
    server = serve()
    for headers in [["Origin: https://other.example"], ["Origin: null"],
                    ["Sec-Fetch-Site: cross-site"], ["Referer: https://other.example/page"],
                    ["Host: other.example", "User-Agent: Mozilla/5.0"],
                    ["User-Agent: Mozilla/5.0", "Accept-Language: en"]]:
        assert server.curl("/?a=1", *(f"-H{header}" for header in headers))[0] == 403
    assert server.curl("/?a=2", "-HSec-Fetch-Site: none", "-AMozilla/5.0") == OK
    assert server.curl("/?a=3", "-HHost: behind-a-proxy.example") == OK
    assert server.process.stop().column("A") == ["2", "3"]


def test_excess_is_refused_at_once(serve):
    server = serve()
    declared = server.exchange(b"POST / HTTP/1.1\r\nContent-Length: 40000000\r\n\r\n")
    assert declared.startswith(b"HTTP/1.1 413") and b"32 MiB" in declared
    for framing in ["Expect: 100-continue", "Expect:", "Transfer-Encoding: chunked"]:
        assert server.curl("/", "-H", framing, body=b" " * 34_000_000)[0] == 413
    assert server.curl("/", body=gzip.compress(b" " * 100_000_000, 1))[0] == 413
    assert "limit of 64" in server.curl("/", body=b'{"a":' + b"[" * 64 + b"]" * 64 + b"}")[1]
    assert "limit of 1000" in server.curl("/", "-d", json.dumps(dict.fromkeys(range(1001))))[1]
    assert "limit of 1000" in server.curl("/", "-d", "&".join(f"k{n}=" for n in range(1001)))[1]
    assert b"64 KiB" in server.exchange(b"GET / HTTP/1.1\r\n" + b"A: b\r\n" * 12_000)
    assert server.process.stop().events == []


def test_garbage_and_stalled_connections_harm_nobody(serve):
    server = serve()
    for garbage in [b"\x16\x03\x01", b"NONSENSE\r\n\r\n",
                    b"POST / HTTP/1.1\r\nContent-Length: x\r\n\r\n",
                    b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n"]:
        assert server.exchange(garbage).startswith(b"HTTP/1.1 400")
    stalled = [server.connect() for _ in range(500)]
    for connection in stalled[::2]:
        connection.sendall(b'POST / HTTP/1.1\r\nContent-Length: 99\r\n\r\n{"cut":1}')
    assert server.curl("/?a=1") == OK
    assert server.process.stop().column("A") == ["1"]


def test_too_many_connections_leave_descriptors_for_the_rest(serve):
    server = serve("-stream", "s", "-query", "select 1 from s",
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100)))
    first, *others = [server.connect() for _ in range(120)]
    assert others[-1].recv(1) == b""
    first.sendall(b"GET /?a=1 HTTP/1.1\r\n\r\n")
    assert server.process.event() == {"A": "1"}
    assert count("s") == 1


def test_requests_may_be_pipelined_and_cut_anywhere(serve):
    server = serve()
    requests = (b"GET /?a=/page?x HTTP/1.1\r\n\r\n"
                b"POST / HTTP/1.1\r\nContent-Length: 3\r\n\r\na=2\r\n"
                b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\nExpect: 100-continue\r\n\r\n"
                b"2\r\na=\r\n1\r\n3\r\n0\r\n\r\n"
                b"GET /?a=4 HTTP/1.0\r\n\r\n")
    assert server.exchange(requests).count(b" 200 OK") == 4
    with server.connect() as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in requests:
            connection.sendall(bytes([byte]))
            time.sleep(0.001)
        assert connection.makefile("rb").read().count(b" 200 OK") == 4
    assert server.process.stop().column("A") == ["/page?x", "2", "3", "4"] * 2


def test_many_clients_keep_their_connections(serve):
    server = serve("-trigger", "n < 0")

    def send(client):
        connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE)
        connection.connect()
        first = connection.sock
        for n in range(200):
            connection.request("POST", "/", json.dumps({"n": n, f"client{client}": 1}))
            response = connection.getresponse()
            assert (response.status, response.read(), connection.sock) == (200, b"", first)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(send, range(8)))
    wait_until(lambda: count("server") == 1600)


SAMPLES = Path(ROOT.parent / "shared/samples/public")


@pytest.mark.skipif(not SAMPLES.exists(), reason="the public samples are not here")
def test_every_valid_file_of_the_json_test_suite(serve):
    server = serve()
    for path in sorted((SAMPLES / "json-test-suite").glob("*.json")):
        assert server.curl("/", body=b'{"v":' + path.read_bytes() + b"}") == OK, path.name
        assert server.process.event() == {"v": json.loads(path.read_bytes())}, path.name


def test_the_example_client(serve):
    server = serve()
    subprocess.run([ROOT / "examples/http-client.sh", f"http://127.0.0.1:{server.port}/"],
                   check=True, timeout=PATIENCE, env=dict(os.environ, no_proxy="*"))
    assert len(server.process.stop().events) == 5
