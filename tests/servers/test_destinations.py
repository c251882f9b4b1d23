import gzip
import json
import os
import re
import signal
import socket
from pathlib import Path

import boto3
import pymongo
import pytest
from botocore.exceptions import ClientError
from fluent.sender import FluentSender

from driver import (ROOT, config, curl, deliver, forward, json_lines, lines_of, refused_records,
                    status, stdin_to, wait_until)

MODEL = ROOT.parent / "shared/reference/fluentd-v11-design.ja.txt"
FORWARD = "<source> | type forward | port 0 | </source>"
SECRET = "s3cret-s3cret"


def new_name():
    return "t" + os.urandom(4).hex()


class Collection:
    def __init__(self, server):
        name = new_name()
        self.real = pymongo.MongoClient("127.0.0.1", server.port).logs[name]
        self.keys = (f"mongo | connection_string mongodb://127.0.0.1:{server.port}/logs"
                     f" | collection {name}")

    def read(self):
        return list(self.real.find({}, {"_id": False}))


class Bucket:
    def __init__(self, server):
        self.name = new_name()
        self.client = boto3.client("s3", endpoint_url=server.url, region_name="us-east-1",
                                   aws_access_key_id="tester", aws_secret_access_key=SECRET)
        wait_until(self.create)
        self.bare_keys = f"s3 | s3_endpoint {server.url} | s3_bucket {self.name}"
        self.keys = f"{self.bare_keys} | aws_key_id tester | aws_sec_key {SECRET}"

    def create(self):
        try:
            return self.client.create_bucket(Bucket=self.name)
        except ClientError:
            return None

    def names(self):
        return [each["Key"] for each in
                self.client.list_objects_v2(Bucket=self.name).get("Contents", [])]

    def read(self):
        return [json.loads(line) for name in self.names() for line in gzip.decompress(
            self.client.get_object(Bucket=self.name, Key=name)["Body"].read()).splitlines()]


class Table:
    def __init__(self, server, columns="n UInt32"):
        self.url, self.name = server.url, new_name()
        self.ask(f"create table {self.name} ({columns}) engine = MergeTree order by n")
        self.keys = (f"clickhouse | endpoint {server.url} | table {self.name} | username default"
                     " | password s3cret")

    def ask(self, query):
        return curl("-f", "-u", "default:s3cret", "--data-binary", query, self.url)

    def read(self):
        text = self.ask(f"select * from {self.name} order by n format JSONEachRow")
        return [json.loads(line) for line in text.splitlines()]


def test_mongo_keeps_types_and_takes_nothing_for_an_operator(mongo):
    collection = Collection(mongo)
    record = {"text": "é", "int": 2**40, "real": 0.1, "yes": False, "none": None, "a.b": 1,
              "nested": {"list": [1, {"$date": "x"}]}}
    assert deliver(collection.keys, record).err == ""
    assert collection.read() == [record]
    deliver(collection.keys, {"_id": {"$ne": None}, "n": 1}, {"_id": [1], "n": 2}, {"n": 3},
            {"\0": 4})
    assert collection.read() == [record, {"n": 3}] and len(refused_records()) == 3


def test_mongo_replaces_by_id_and_version(mongo):
    collection = Collection(mongo)
    deliver(collection.keys, {"_id": "k", "a": 1, "b": 1}, {"_id": "k", "a": 2},
            {"_id": 7, "_version": 9}, {"_id": 7, "_version": 3}, {"_id": 8, "_version": 9})
    assert deliver(collection.keys, {"_id": 7, "_version": 9, "late": 1},
                   {"_id": 8, "_version": "10"}).err == ""
    assert sorted(collection.real.find(), key=str) == [
        {"_id": "k", "a": 2}, {"_id": 7, "_version": 9}, {"_id": 8, "_version": 10}]


def test_mongo_sets_aside_what_breaks_an_index_or_a_limit(mongo):
    collection = Collection(mongo)
    collection.real.create_index("n", unique=True)
    deliver(collection.keys, *({"n": n % 50} for n in range(51)))
    assert len(collection.read()) == 50 and refused_records() == [{"n": 0}]


def test_a_mongo_that_hangs_does_not_hold_up_the_exit(start, mongo):
    collection = Collection(mongo)
    process = start("run", stdin_to(collection.keys))
    process.send(json_lines({"n": 1}))
    wait_until(collection.read)
    mongo.process.send_signal(signal.SIGSTOP)
    try:
        process.send(json_lines({"n": 2}))
        wait_until(lambda: status()["processes"][0]["accepted"] == 2)
        assert "wait for the next start" in process.stop().err
    finally:
        mongo.process.send_signal(signal.SIGCONT)
    deliver(collection.keys)
    assert collection.read() == [{"n": 1}, {"n": 2}]


def test_s3_names_objects_by_slice_and_chunk(start, minio):
    bucket = Bucket(minio)
    process = start("run", config(f"{FORWARD} | <match> | type {bucket.bare_keys} | timezone UTC"
                                  " | path a b/${tag}/dt= | </match>"),
                    env=dict(os.environ, AWS_ACCESS_KEY_ID="tester", AWS_SECRET_ACCESS_KEY=SECRET))
    port = process.port()
    assert forward(port, "é+?#", [{"n": 1}]) and forward(port, "é+?#", [{"n": 2}], seconds=3600)
    assert process.stop().err == ""
    assert [re.sub("[0-9a-f]{32}", "ID", name) for name in bucket.names()] == [
        "a b/é+?#/dt=1970010101_ID.json.gz", "a b/é+?#/dt=2027011508_ID.json.gz"]
    assert bucket.read() == [{"n": 2}, {"n": 1}]


def test_s3_keeps_records_until_the_key_is_right(minio):
    bucket = Bucket(minio)
    records = [{"n": n, "pad": os.urandom(500).hex()} for n in range(5000)]
    wrong = deliver(bucket.keys + "-not", *records)
    assert "SignatureDoesNotMatch" in wrong.err and "s3cret" not in wrong.err
    deliver(bucket.keys)
    assert bucket.read() == records


def test_clickhouse_fits_fields_to_columns(clickhouse):
    table = Table(clickhouse, "n UInt32, s String, at DateTime, ok UInt8, l Array(Int32), "
                  "d String default 'unset', m UInt32 materialized n")
    result = deliver(table.keys,
                     {"N": "1", "s": {"a": "'\\"}, "at": "2027-01-02T18:00:00+09:00", "ok": True},
                     {"n": 2, "s": 5, "at": "1800000000", "l": [1], "ok": None, "other": 1},
                     {"n": "many"})
    assert [list(row.values()) for row in table.read()] == [
        [1, '{"a":"\'\\\\"}', "2027-01-02 09:00:00", 1, [], "unset"],
        [2, "5", "2027-01-15 08:00:00", 0, [1], "unset"]]
    assert "no column other" in result.err and refused_records() == [{"n": "many"}]


def test_clickhouse_keeps_records_for_a_table_that_is_not_there(clickhouse):
    table = Table(clickhouse)
    assert "wait for the next start" in deliver(table.keys.replace("table t", "table x"),
                                                {"n": 1}).err
    deliver(table.keys)
    assert table.read() == [{"n": 1}]


@pytest.mark.parametrize("name, kind", [("mongo", Collection), ("minio", Bucket)])
def test_a_chunk_that_is_sent_again_is_stored_once(start, request, name, kind):
    target = kind(request.getfixturevalue(name))
    path = config(f"state_dir state | {FORWARD} | <match> | type {target.keys} | flush_interval 1h"
                  " | </match>")
    process = start("run", path)
    assert forward(process.port(), "t", [{"n": 1}] * 25_000)
    chunk = next(Path().glob("state/buffers/*/*.chunk"))
    content = chunk.read_bytes()
    process.stop()
    chunk.write_bytes(content)
    start("run", path)
    wait_until(lambda: not chunk.exists())
    assert target.read() == [{"n": 1}] * 25_000 and not Path("state/refused").exists()


@pytest.mark.parametrize("name, kind", [("mongo", Collection), ("minio", Bucket),
                                        ("clickhouse", Table)])
def test_an_outage(start, request, name, kind):
    server = request.getfixturevalue(name)
    target = kind(server)
    process = start("run", stdin_to(f"{target.keys} | flush_interval 0 | retry_max_interval 200ms"))
    process.send(json_lines({"n": 1}))
    wait_until(target.read)
    server.process.kill() if name == "clickhouse" else server.process.terminate()
    server.process.wait()
    process.send(json_lines({"n": 2}))
    process.said("tried again")
    server.start()
    process.said("takes records again")
    assert target.read() == [{"n": 1}, {"n": 2}]


@pytest.mark.skipif(not MODEL.exists(), reason="the model is not here")
def test_the_model_lands_each_record_where_its_comments_say(start, mongo, minio):
    collection, bucket = Collection(mongo), Bucket(minio)
    next_server = start("run", config(f"{FORWARD} | <match> | type stdout | </match>", "next.conf"))
    text = MODEL.read_text().split("config_example\n")[1].split("##")[0]
    for slip, mended in {
            "<fiter>": "<filter>", "<match myapp>": "<match myapp.**>", "format ...": "format %Y",
            "port 8891": "port 0", "port 9991": "port 0", "type mongo": f"type {collection.keys}",
            "type s3": f"type {bucket.keys}", "type file": "type file | path archive",
            "type forward\n    #": f"type forward | host 127.0.0.1 | port {next_server.port()} #",
    }.items():
        text = text.replace(slip, mended)
    process = start("run", config(text))
    http, port = process.port(), process.port()
    curl("-d", 'json={"n":1}', f"http://127.0.0.1:{http}/any.tag")
    for tag, n in ("myapp.x", 2), ("other", 3):
        with FluentSender(tag, "127.0.0.1", port) as sender:
            sender.emit_with_time(None, 1810000000, {"n": n})
    host = {"received_at": socket.gethostname()}
    assert next_server.event() == {"n": 3, **host}
    assert process.stop().err == "" and next_server.stop().events == []
    assert collection.read() == [{"n": 1, "tag": "any.tag"}]
    assert bucket.read() == [{"n": 2, **host, "time": "2027"}]
    assert list(map(json.loads, lines_of("archive"))) == [{"n": 3, **host}]
