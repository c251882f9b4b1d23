"""What a rule that has been edited leaves to its successor."""

import signal
import time

import pytest

from driver import config, free_port, json_lines, lines_of, run, script, wait_until


def rule(keys):
    return config("<source> | type stdin | format json | </source> | <stream s> | <rule r> | "
                  f"{keys} | </rule> | </stream> | <match alert.**> | type stdout | </match>")


def reload(process, keys):
    rule(keys)
    process.send_signal(signal.SIGHUP)
    process.said("reloaded")


def receiver(start, port):
    process = start("-httpserver", "-httpbindport", str(port))
    process.port()
    return process


def test_a_keys_scripts_run_once_and_in_order(start):
    action = script('[ "$1" = \'{"k":"a","v":9}\' ] && until [ -e go ]; do sleep 0.05; done\n'
                    'echo $SETSUNA_KEY $SETSUNA_STATE >> ran')
    keys = f"per k | on_change | event {action} | trigger v > "
    process = start("run", rule(keys + "5"))
    process.send(json_lines({"k": "a", "v": 9}, {"k": "a", "v": 1}))
    process.events(2)
    time.sleep(0.2)
    for threshold in "67":
        reload(process, keys + threshold)
    process.send(json_lines({"k": "a", "v": 8}, {"k": "b", "v": 8}))
    wait_until(lambda: lines_of("ran"))
    open("go", "w").close()
    assert process.stop().status == 0
    assert lines_of("ran") == ["b firing", "a firing", "a resolved", "a firing"]


@pytest.mark.parametrize("mends_url", [False, True])
def test_a_webhooks_backlog_goes_to_the_successor(start, mends_url):
    good, bad = free_port(), free_port()
    process = start("run", rule(f"webhook http://127.0.0.1:{bad if mends_url else good}/"))
    process.send(json_lines({"v": 1}))
    process.said("trying again")
    reload(process, f"trigger v > 0 | webhook http://127.0.0.1:{good}/")
    process.send(json_lines({"v": 2}))
    hook = receiver(start, good)
    assert [event["record"] for event in hook.events(2)] == [{"v": 1}, {"v": 2}]
    assert process.stop().status == 0 and hook.stop().events == []


def test_a_backlog_follows_its_url_and_not_its_place(start):
    ports = [free_port(), free_port()]
    urls = [f"webhook http://127.0.0.1:{port}/" for port in ports]
    working = receiver(start, ports[1])
    assert "keeps 1 event" in run("run", rule(" | ".join(urls)), input='{"v":1}').err
    mended = receiver(start, ports[0])
    run("run", rule(" | ".join(reversed(urls))))
    assert len(working.stop().events) == len(mended.stop().events) == 1


def test_the_count_of_suppressed_events_goes_on(start):
    process = start("run", rule("cooldown 1h"))
    process.send(json_lines(*[{"v": 1}] * 4))
    process.event()
    reload(process, "cooldown 0")
    process.send(json_lines({"v": 4}))
    assert process.event()["suppressed"] == 3


def test_a_rule_that_does_not_fit_has_no_events(start):
    process = start("run", rule("every 50ms | per other | query select v from s"))
    process.send(json_lines({"v": 1}))
    process.said("does not run")
    time.sleep(0.3)
    assert process.stop().events == []
