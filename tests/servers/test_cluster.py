"""Daemons that share a real Redis."""

import json
import os
import random
import re
import shutil
import signal
import socket
import subprocess
import threading
import time
from collections import Counter
from pathlib import Path

import pytest

from admin import ALISA, Alisa
from archive_suite import archive
from driver import certificate, config, forward, free_port, lines_of, run, wait_until
from server import Redis, Server

EVERYTHING = (
    "select *, count(*) as n, sum(v), total(v) as total, avg(v) as mean, stddev(v) as spread, "
    "min(v) as least, max(v) as most, nth_largest(v, 3) as third, median(v) as middle, "
    "percentile(v, 90) as p90, first(w) as earliest, last(w) as latest, most_repeats(u) as top, "
    "dist(u) as users, dist(u, w) as pairs, list(u) as names, listcount(u) as counts, "
    "rate(v) as rise, slope(v) as trend from t group by k having n > 1 group time 1h, none")
COUNT = "select count(*) as n from t group by k group time none"
FORWARD = "<source> | type forward | port 0 | </source>"
RETURNED = "can be used again"


class Node(Alisa):
    """It takes records of table t by Forward too, and writes the rows that it sends to a file."""

    def __init__(self, start, name, redis, rollup=f"sql {COUNT}", blocks="", keys=None):
        self.again = lambda: Node(start, name, redis, rollup, blocks, keys)
        cluster = keys or redis and f"redis redis://127.0.0.1:{redis.port}/1"
        self.rows = f"{'node' if redis else 'alone'}-{name}.json"
        if "flush_interval" not in rollup:
            rollup += " | flush_interval 200ms"
        super().__init__(
            start, f"state_dir {name} | standalone | {FORWARD} | "
            f"{f'<cluster> | {cluster} | </cluster>' if redis else ''} | "
            f"<rollup> | {rollup} | </rollup> | {blocks} | <match merged.**> | type file | "
            f"path {self.rows} | flush_interval 0 | </match> | <match> | type null | </match>",
            name=f"{name}.conf")

    def send(self, *records, chunk=None):
        return forward(self.forward, "t", records, chunk)

    def kill(self):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()

    def tasks(self):
        return {task["name"]: task["state"] for task in self.get("/api/task/list").json["tasks"]}


def sent(pattern="node-*.json"):
    lines = [line for path in sorted(Path().glob(pattern)) for line in lines_of(path)]
    return [json.loads(line) for line in lines if line.endswith("}")]


def totals(pattern="node-*.json"):
    """As an output that heeds _version would have them."""
    return {row["_id"]: row for row in sorted(sent(pattern), key=lambda row: row["_version"])}


def counts():
    return {row["k"]: row["n"] for row in totals().values()}


def test_totals_equal_one_nodes_through_a_join_a_kill_and_restarts_of_redis(start, redis,
                                                                            clickhouse):
    rollup = f"sql {EVERYTHING} | timezone UTC"
    logs = archive(f"clickhouse {clickhouse.url} | table t{os.urandom(4).hex()} | "
                   "username default | password s3cret", pattern="t")
    alone = Node(start, "alone", None, rollup)
    nodes = [Node(start, name, redis, rollup, logs) for name in "ab"]
    rng = random.Random(10)
    seconds = rng.sample(range(1800000000, 1800050000), 50000)
    is_flowing, acknowledged = True, 0

    def flow():
        nonlocal acknowledged
        while is_flowing and seconds:
            records = [{"time": seconds.pop(), "k": rng.randrange(12), "u": f"u{rng.randrange(9)}",
                        "v": rng.choice([rng.randrange(99), rng.random() * 1e9, None]),
                        "w": rng.choice([None, "x", 7, 0.5])} for _ in range(20)]
            place, chunk = rng.randrange(len(nodes)), os.urandom(8).hex()
            # As a sender does, to the same server and with the same id.
            wait_until(lambda: nodes[place].send(*records, chunk=chunk))
            assert alone.send(*records)
            acknowledged += len(records)
            time.sleep(0.005)

    def go_on():
        before = acknowledged
        wait_until(lambda: acknowledged > before + 1500)

    sender = threading.Thread(target=flow)
    sender.start()
    try:
        go_on()
        nodes.append(Node(start, "c", redis, rollup, logs))
        go_on()
        redis.ask("save")
        nodes[1].kill()
        nodes[1] = nodes[1].again()
        for loses_all in False, True:
            go_on()
            redis.__exit__()
            if loses_all:
                Path("redis/dump.rdb").unlink()
            go_on()
            redis.start()
            nodes[0].process.said(RETURNED)
        go_on()
    finally:
        is_flowing = False
        sender.join()

    assert alone.process.stop().status == 0
    expected = totals("alone-*.json")
    assert sum(row["n"] for row in expected.values()) == 2 * acknowledged
    wait_until(lambda: totals() == expected)
    assert all(lines_of(node.rows) for node in nodes)
    for node in nodes:
        wait_until(lambda: node.search(appId="t")["total"] == acknowledged)


def test_equal_times_are_ordered_by_their_arrival_at_any_node(start, redis):
    nodes = [Node(start, name, redis, "sql select w, first(w) as f, last(w) as l from t group by k")
             for name in "abc"]
    for k in range(3):
        for w in range(3):
            assert nodes[(k + w) % 3].send({"k": k, "w": w})
            time.sleep(0.003)
    wait_until(lambda: [(row["f"], row["l"], row["w"], row["_version"])
                        for row in totals().values()] == [(0, 2, 2, 3)] * 3)


@pytest.mark.parametrize("emit", ["changes", "final"])
def test_a_row_that_all_have_changed_is_sent_once(start, redis, emit):
    rollup = f"sql select count(*) as n from t group by k | flush_interval 2s | emit {emit}"
    nodes = [Node(start, name, redis, rollup) for name in "abc"]
    time.sleep(2.1 - time.time() % 2)
    for node in nodes:
        assert node.send(*({"k": k, "time": 1000} for k in range(2500)))
    wait_until(lambda: len(sent()) >= 2500)
    for node in nodes:
        assert node.process.stop().err == ""
    assert Counter(row["n"] for row in sent()) == {3: 2500}


def test_emit_final_waits_for_the_end_though_a_node_leaves(start, redis):
    rollup = "sql select count(*) as n from t group by k group time 1s | emit final"
    stays, leaves = (Node(start, name, redis, rollup) for name in "ab")
    end = int(time.time()) + 3
    assert stays.send({"k": 1, "time": end - 1}) and leaves.send({"k": 1, "time": end - 1})
    assert leaves.process.stop().err == ""
    wait_until(sent)
    assert time.time() > end and [row["n"] for row in sent()] == [2]


def test_totals_are_kept_past_retain_until_their_rows_have_been_sent(start, redis):
    node = Node(start, "a", redis, "sql select count(*) as n from t group by k | retain 100ms")
    redis.__exit__()
    assert node.send({"k": 1, "time": 1000})
    time.sleep(1)
    node.kill()
    node.again()
    time.sleep(1)
    redis.start()
    wait_until(lambda: counts() == {1: 1})


def test_all_shares_of_a_period_expire_together_and_after_the_nodes_own(start, redis):
    node = Node(start, "a", redis, "sql select count(*) as n from t group by k | retain 1h")
    assert node.send({"k": 1, "time": 1000}, {"k": 2, "time": 1000})
    wait_until(lambda: len(sent()) == 2)
    count, life = redis.ask("-n", "1", "eval", "local keys = redis.call('keys', '*:bucket:*') "
                            "return {#keys, redis.call('ttl', keys[1])}", "0").split()
    assert count == "1" and 3660 < int(life) < 4000


@pytest.mark.parametrize("change", ["task", "block", "cluster"])
def test_an_open_period_is_not_lost_when_something_is_taken_away(start, redis, change):
    task = "sql select count(*) as n from t group by k group time 1s"
    node = Node(start, "a", redis, f"{task} | emit final")
    assert node.send({"k": 1, "time": time.time() + (2 if change == "cluster" else 3600)})
    wait_until(lambda: redis.ask("-n", "1", "keys", "*:due"))
    text = Path("a.conf").read_text()
    if change == "cluster":
        node.kill()
        Node(start, "a", None, f"{task} | emit final")
    else:
        gone = task if change == "task" else re.search("<rollup>.*</rollup>", text, re.DOTALL)[0]
        Path("a.conf").write_text(text.replace(gone, ""))
        node.get("/api/server/reload")
    wait_until(lambda: [row["n"] for row in sent("*-a.json")] == [1])


def test_state_that_has_gone_back_is_reported(start, redis):
    node = Node(start, "a", redis)
    assert node.send({"k": 1}) and node.process.stop().err == ""
    shutil.copytree("a", "backup")
    node = node.again()
    assert node.send({"k": 1}) and node.process.stop().err == ""
    shutil.rmtree("a")
    Path("backup").rename("a")
    node = node.again()
    wait_until(lambda: "its state has gone back" in str(node.ask("overview")["processes"]))


def test_old_orders_do_not_undo_what_was_done_here(start, redis):
    node = Node(start, "a", redis, "")
    node.get("/api/task/add", sql=COUNT)
    for rollup, tasks in [(f"sql {COUNT}", 1), ("", 0)]:
        node.process.stop()
        node = Node(start, "a", redis, rollup)
        assert len(node.tasks()) == tasks
    node.process.stop()
    alone = Node(start, "a", None, "")
    alone.get("/api/task/add", sql=COUNT)
    alone.process.stop()
    assert len(node.again().tasks()) == 1
    wait_until(lambda: redis.ask("-n", "1", "hlen", "setsuna1:nodes") == "1")
    assert len(Node(start, "new", redis, "").tasks()) == 1


def test_the_last_node_sends_the_rows_as_it_exits(start, redis):
    nodes = [Node(start, name, redis, f"sql {COUNT} | flush_interval 1000d") for name in "ab"]
    for node in nodes:
        assert node.send({"k": 1}) and node.process.stop().err == ""
    assert [row["n"] for row in sent()] == [1, 2]


def test_traffic_follows_the_groups_and_not_the_records(start, redis):
    node = Node(start, "a", redis, f"sql {COUNT} | flush_interval 1000d")
    before = redis.commands()
    for _ in range(50):
        assert node.send(*({"k": n % 10} for n in range(2000)))
    node.process.stop()
    assert sum(counts().values()) == 100000 and redis.commands() - before < 1000


def test_shares_come_back_to_a_redis_that_was_emptied_under_its_clients(start, redis):
    one, other = (Node(start, name, redis) for name in "ab")
    assert one.send(*({"k": k} for k in range(2500)))
    wait_until(lambda: len(counts()) == 2500)
    redis.ask("flushall")
    assert other.send(*({"k": k} for k in range(2500)))
    wait_until(lambda: set(counts().values()) == {2})


def test_rows_go_on_after_redis_has_restarted_under_a_busy_node(start, redis):
    node = Node(start, "a", redis, f"sql {COUNT} | flush_interval 50ms")
    records = [{"k": k} for k in range(40000)]
    redis.__exit__()
    assert node.send(*records)
    redis.start()
    wait_until(lambda: node.send(*records) and Path(node.rows).exists())


def test_a_store_whose_reply_is_lost_counts_once(start, redis):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        cuts = []

        def relay(source, target, cuts_after=None):
            with source:
                try:
                    while data := source.recv(1 << 16):
                        target.sendall(data)
                        if cuts_after and cuts_after in data and not cuts:
                            cuts.append(source.shutdown(socket.SHUT_RDWR))
                except OSError:
                    pass

        def accept():
            for _ in range(2):
                near = listener.accept()[0]
                far = socket.create_connection(("127.0.0.1", redis.port))
                for ends in [(near, far, b"the key"), (far, near)]:
                    threading.Thread(target=relay, args=ends, daemon=True).start()

        threading.Thread(target=accept, daemon=True).start()
        node = Node(start, "a", redis, keys=f"redis redis://127.0.0.1:{listener.getsockname()[1]}")
        assert node.send({"k": "the key"}, {"k": "the key"})
        node.process.said(RETURNED)
        wait_until(sent)
        node.process.stop()
    assert cuts and [row["n"] for row in sent()] == [2]


def test_rows_that_a_dead_node_has_claimed_go_to_another(start, redis):
    node = Node(start, "a", redis, f"sql {COUNT} | flush_interval 2s")
    assert node.send({"k": 1})
    wait_until(lambda: redis.ask("-n", "1", "keys", "*:due"))
    node.kill()
    # What its claim would have left, once that has been held for too long.
    due = redis.ask("-n", "1", "keys", "*:due")
    redis.ask("-n", "1", "zunionstore", due.replace(":due", ":held"), "1", due)
    redis.ask("-n", "1", "del", due)
    Node(start, "b", redis)
    wait_until(lambda: counts() == {1: 1})


def test_tasks_reach_all_nodes_and_outlast_redis(start, redis):
    one, other = (Node(start, name, redis, "") for name in "ab")
    key = one.get("/api/task/add", sql=COUNT, name="n").json["key"]
    wait_until(lambda: other.tasks() == {"n": "running"})
    assert one.send({"k": 1}) and other.send({"k": 1})
    wait_until(lambda: counts() == {1: 2})
    other.get("/api/task/pause", key=key)
    wait_until(lambda: one.tasks() == {"n": "paused"})

    redis.__exit__()
    one.get("/api/task/start", key=key)
    assert one.send({"k": 1})
    one.get("/api/task/remove", key=key)
    one.get("/api/task/add", sql="select sum(v) from t", name="new")
    one.kill()
    redis.start()
    late = Node(start, "c", redis, "")
    wait_until(lambda: late.tasks() == {"n": "paused"})
    one = one.again()
    wait_until(lambda: one.tasks() == other.tasks() == late.tasks() == {"new": "running"})
    wait_until(lambda: counts() == {1: 3})


def test_a_files_task_is_for_the_nodes_that_have_it(start, redis):
    one, other, bare = Node(start, "a", redis), Node(start, "b", redis), Node(start, "c", redis, "")
    one.get("/api/task/pause", sql=COUNT)
    wait_until(lambda: other.tasks() == {"": "paused"})
    one.get("/api/task/add", sql="select sum(v) from t", name="for all")
    wait_until(lambda: bare.tasks() == {"for all": "running"})


def test_a_reload_loses_nothing(start, redis):
    node = Node(start, "a", redis, f"sql {COUNT} | flush_interval 1000d")
    assert node.send({"k": 1})
    Path("a.conf").write_text(Path("a.conf").read_text().replace("1000d", "100ms"))
    assert node.get("/api/server/reload").json == {"status": "ok"} and node.send({"k": 1})
    wait_until(lambda: counts() == {1: 2})


def test_nodes_are_listed_until_they_leave_or_fall_silent(start, redis):
    one, killed, stopped = (Node(start, name, redis) for name in "abc")

    def ports(node):
        workers = node.get("/worker/node/list").json
        assert all(list(each) == ["address", "udpPort", "httpPort"] for each in workers)
        return {(each["address"], each["udpPort"], each["httpPort"]) for each in workers}

    def of(*nodes):
        return {("127.0.0.1", str(node.udp), str(node.http)) for node in nodes}
    wait_until(lambda: ports(one) == ports(stopped) == of(one, killed, stopped))
    assert len(one.monitor("worker/node")) == one.metrics()["setsuna_cluster_nodes"] == 3
    killed.kill()
    killed_at = time.monotonic()
    stopped.process.stop()
    wait_until(lambda: ports(one) == of(one, killed))
    wait_until(lambda: ports(one) == of(one))
    assert time.monotonic() - killed_at > 8


def test_a_copied_state_folder_and_another_zone_are_reported(start, redis):
    node = Node(start, "a", redis, "timezone UTC")
    node.process.stop()
    subprocess.run(["cp", "-r", "a", "b"], check=True)
    node = node.again()
    Node(start, "c", redis, "timezone Asia/Tokyo")
    node.process.said("time zone +00:00 here, and +09:00")
    Node(start, "b", redis, "timezone UTC")
    node.process.said("a copy of this one's state folder")


@pytest.mark.parametrize("options, keys", [
    ("--requirepass s3cret", "redis redis://:s3cret@127.0.0.1:{}"),
    ("--requirepass s3@cret/", "redis redis://:s3%40cret%2F@127.0.0.1:{}/2"),
    ("--user default off --user me on >s3cret ~setsuna1:* +@all",
     "redis redis://127.0.0.1:{} | username me | password s3cret"),
    ("--tls-port {port} --port 0 --tls-cert-file ../cert --tls-key-file ../key "
     "--tls-auth-clients no", "redis rediss://127.0.0.1:{} | ca_path cert")])
def test_passwords_and_tls(start, options, keys):
    certificate()
    with Redis(options) as redis:
        node = Node(start, "a", redis, keys=keys.format(redis.port))
        assert node.send({"k": 1})
        wait_until(lambda: counts() == {1: 1})


@pytest.mark.parametrize("options, cause", [
    ("--requirepass other", "WRONGPASS"),
    ("--cluster-enabled yes --cluster-port {spare}", "Cluster"),
    ("--rename-command AUTH other", "refuses the password with ERR"),
    ("--replicaof 127.0.0.1 {spare}", "replica"),
    ("--maxmemory 1gb --maxmemory-policy allkeys-lru", "evicts keys by allkeys-lru")])
def test_a_server_that_will_not_do_is_refused_by_name(start, options, cause):
    with Redis(options.format(spare=free_port())) as redis:
        node = Node(start, "a", redis, keys=f"redis redis://:s3cret@127.0.0.1:{redis.port}")
        wait_until(lambda: cause in node.ask("overview")["cluster"]["problem"])
        assert node.send({"k": 1}) and node.metrics()["setsuna_cluster_connected"] == 0
        errors = node.process.stop().err
        assert "may lack some of its totals" in errors and "s3cret" not in errors


def test_a_sentinel_is_refused_by_name(start):
    Path("sentinel.conf").touch()
    command = "redis-server sentinel.conf --sentinel --bind 127.0.0.1 --port {port}"
    with Server(Path(), command) as sentinel:
        node = Node(start, "a", sentinel)
        wait_until(lambda: "Sentinel" in node.ask("overview")["cluster"]["problem"])


def test_a_redis_that_hangs_holds_up_neither_records_nor_the_exit(start, redis):
    node = Node(start, "a", redis)
    wait_until(lambda: node.metrics()["setsuna_cluster_connected"])
    redis.process.send_signal(signal.SIGSTOP)
    for _ in range(10):
        assert node.send({"k": 1})
        time.sleep(0.05)
    assert node.process.stop().status == 0
    redis.process.send_signal(signal.SIGCONT)
    node.again()
    wait_until(lambda: counts() == {1: 10})


@pytest.mark.parametrize("keys, cause", [
    ("", "needs the key redis"), ("redis cache:6379", "expected redis://"),
    ("redis redis+sentinel://:s3cret@a/0", "Sentinel is not supported"),
    ("redis redis://:s3cret@a:1,b:2", "Cluster is not supported"),
    ("redis unix:///run/redis.sock", "Unix socket is not supported"),
    ("redis redis://s3cret@a", "goes after a colon"), ("redis redis://:1/s3cret@a", "expected"),
    ("redis redis://a/zero", "its database"), ("redis redis://a?password=s3cret", "no options")])
def test_mistakes(keys, cause):
    result = run("check", config(f"{ALISA.format('')} | <cluster> | {keys} | </cluster>"))
    assert result.status == 2 and cause in result.err and "s3cret" not in result.err
