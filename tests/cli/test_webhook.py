import json
import os
import socket
import ssl
import time

import pytest

from driver import certificate, run, status, wait_until
from web_receiver import receiving

SECRET = "/hooks/s3cret?token=s3cret"


@pytest.fixture
def hook():
    def take(request, body, code):
        event = json.loads(body)
        assert (request.path, request.headers["Content-Type"]) == (SECRET, "application/json")
        server.times.append(time.monotonic())
        if code < 300:
            server.events.append(event)

    with receiving(take, 204) as server:
        server.events, server.times = [], []
        server.url = f"http://127.0.0.1:{server.server_port}{SECRET}"
        yield server


@pytest.fixture
def dead_url():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"http://user:s3cret@127.0.0.1:{unheard.getsockname()[1]}{SECRET}"


def values(hook):
    return [event["record"]["COLUMN0"] for event in hook.events]


def test_it_posts_the_event_with_a_line_of_text(hook):
    result = run("-column", "host v", "-trigger", "v > 90", "--per", "host", "--on-change",
                 "--name", "load", "--webhook", hook.url, input="a 95\na 1\n")
    assert (result.status, result.out, result.err) == (0, "", "")
    assert [event["text"] for event in hook.events] == [
        'load firing for a: {"HOST":"a","V":"95"}', 'load resolved for a: {"HOST":"a","V":"1"}']
    assert list(hook.events[0]) == ["rule", "state", "time", "stream", "key", "suppressed",
                                    "record", "rows", "text"]


def test_a_field_stays_text(hook):
    nasty = "<!channel>\n@here"
    run("--format", "json", "--per", "k", "--webhook", hook.url, input=json.dumps({"k": nasty}))
    [event] = hook.events
    assert event["key"] == nasty
    assert not any(mark in event["text"] for mark in ("<", "\n", "@here"))


def test_it_tries_again_in_order_and_waits_as_asked(hook):
    hook.answers = [(204,), (503,), (429, ("Retry-After", "1"))]
    result = run("--webhook", hook.url, input="1\n2\n3\n")
    assert (result.status, values(hook)) == (0, ["1", "2", "3"])
    assert hook.times[3] - hook.times[2] > 0.9
    assert "HTTP status 503; trying again" in result.err


def test_what_is_refused_is_reported_and_blocks_nothing(hook):
    hook.answers = [(404,), (302, ("Location", "/elsewhere"))]
    result = run("--webhook", hook.url, input="1\n2\n3\n")
    assert (result.status, values(hook)) == (1, ["3"])
    assert 'gave up on an event: HTTP status 404\n  pipe match: {"COLUMN0":"1"}' in result.err


def test_a_dead_webhook_delays_no_other_and_a_live_one_loses_nothing(start, hook, dead_url):
    hook.answers = [(204,), (503,)]
    process = start("--webhook", dead_url, "--webhook", hook.url)
    process.send("".join(f"{n}\n" for n in range(17000)))
    wait_until(lambda: len(hook.events) == 17000)
    assert values(hook) == [str(n) for n in range(17000)]
    assert "s3cret" not in json.dumps(status())
    result = process.finish()
    assert result.status == 1 and "s3cret" not in result.err
    assert 'its queue is full\n  pipe match: {"COLUMN0":"0"}' in result.err
    assert "17000 events lost for --webhook #1" in result.err


def test_https_checks_the_certificate(start, hook):
    certificate()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert", "key")
    hook.socket = context.wrap_socket(hook.socket, server_side=True)
    url = hook.url.replace("http", "https")
    doubting = start("--webhook", url)
    doubting.send("1\n")
    assert "certificate" in doubting.line(doubting.stderr)
    trusting = dict(os.environ, SSL_CERT_FILE="cert")
    assert run("--webhook", url, input="2\n", env=trusting).status == 0
    assert values(hook) == ["2"]


@pytest.mark.parametrize("url", ["localhost/s3cret", "file:///s3cret", "http://a b/s3cret"])
def test_a_bad_url_is_refused_without_repeating_it(url):
    result = run("--webhook", url)
    assert result.status == 2 and "http://" in result.err and "s3cret" not in result.err


def test_a_stray_url_is_not_repeated(hook):
    result = run("--webhook", hook.url, hook.url)
    assert result.status == 2 and "s3cret" not in result.err


def test_a_second_signal_says_what_was_not_sent(start, dead_url):
    process = start("--webhook", dead_url)
    process.send("1\n2\n")
    assert "trying again" in process.line(process.stderr)
    process.terminate()
    assert "waiting to send 2 events" in process.line(process.stderr)
    assert "gave up on 2 events" in process.stop().err


def test_a_dry_run_posts_nothing(hook):
    assert len(run("--webhook", hook.url, "--dry-run", input="1\n").events) == 1
    assert hook.events == []
