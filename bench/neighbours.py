"""setsuna's processor time where the other side is slower: databases, and a sender of datagrams."""

import os
import select
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from features import STDIN, telling_of, time_to_end
from measure import Row, Setup, medians, require_same
from outputs import wait_until
from routing import daemon, processor_seconds
from samples import Spell, dump, growth, records, sizes, syslog, write
from servers import free_port, listening_port

SECRET = "s3cret-s3cret"
CLICKHOUSE = """<yandex><listen_host>127.0.0.1</listen_host><http_port>{port}</http_port>
<logger><console>1</console></logger><timezone>UTC</timezone>
<path>./</path><mark_cache_size>10000000</mark_cache_size><users_config>config.xml</users_config>
<profiles><default/></profiles><quotas><default/></quotas><users><default><password/>
<profile>default</profile><quota>default</quota><networks><ip>127.0.0.1</ip></networks></default>
</users></yandex>"""
TABLE = ("create table t (host String, user String, level String, ms Float64, code UInt16, "
         "message String, n UInt32) engine = MergeTree order by n")


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(folder: Path, port: int, command: str) -> Iterator[None]:
    variables = dict(os.environ, MINIO_ROOT_USER="bench", MINIO_ROOT_PASSWORD=SECRET,
                     MINIO_BROWSER="off", MINIO_UPDATE="off")
    with subprocess.Popen(command.split(), cwd=folder, env=variables, stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: server.poll() is not None or listens(port))
            require_same(command, server.poll(), None)
            time.sleep(1)
            yield
        finally:
            server.kill()


# Each of these runs a server in the folder, and gives the keys of an output to it.

@contextmanager
def s3(folder: Path, port: int) -> Iterator[str]:
    (folder / "data/logs").mkdir(parents=True)
    with running(folder, port, f"minio --certs-dir certs server data --address 127.0.0.1:{port}"):
        yield (f"s3_endpoint http://127.0.0.1:{port} | s3_bucket logs | aws_key_id bench | "
               f"aws_sec_key {SECRET}")


@contextmanager
def mongo(folder: Path, port: int) -> Iterator[str]:
    with running(folder, port,
                 f"mongod --dbpath . --bind_ip 127.0.0.1 --port {port} --nounixsocket"):
        yield f"connection_string mongodb://127.0.0.1:{port}/logs | collection t"


@contextmanager
def clickhouse(folder: Path, port: int) -> Iterator[str]:
    (folder / "config.xml").write_text(CLICKHOUSE.format(port=port))
    with running(folder, port, "clickhouse-server --config-file config.xml"):
        subprocess.run(["curl", "-sf", "-d", TABLE, f"127.0.0.1:{port}"], check=True)
        yield f"endpoint http://127.0.0.1:{port} | table t"


def store(setup: Setup, keys: str, count: int) -> float:
    path = write(setup.sar.parent, dump, count)
    shutil.rmtree(setup.sar.with_name("state"), ignore_errors=True)
    command = daemon(setup, f"{STDIN}<match> | type {keys} | </match>")
    return processor_seconds(partial(time_to_end, command, path)) / count


def receive(setup: Setup, keys: str, spell: Spell, count: int) -> float:
    """One record to a datagram, until enough have arrived."""
    datagrams = [spell(record).encode() for record in records()[:1000]]
    command = daemon(setup, f"<source> | type {keys} | port 0 | </source> | {telling_of(count)}")

    def work() -> None:
        with (subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server,
              socket.socket(type=socket.SOCK_DGRAM) as client):
            assert server.stdout and server.stderr
            client.connect(("127.0.0.1", listening_port(server.stderr.readline().decode())))
            while not select.select([server.stdout], [], [], 0)[0]:
                for datagram in datagrams:
                    client.send(datagram)
            server.terminate()

    return processor_seconds(work) / count


def neighbours(setup: Setup) -> Iterator[Row]:
    rounds = min(setup.rounds, 3)
    for server, program in (s3, "minio"), (mongo, "mongod"), (clickhouse, "clickhouse-server"):
        kind, folder = server.__name__, setup.sar.with_name("server")
        if not shutil.which(program):
            yield Row(f"output {kind}", "", f"no {program} on PATH", "not run")
            continue
        folder.mkdir()
        with server(folder, free_port()) as keys:
            small, large = medians(rounds, *(partial(store, setup, f"{kind} | {keys}", count)
                                             for count in sizes(setup, 4)))
        shutil.rmtree(folder)
        yield growth(f"output {kind}", small, large)
    for keys, spell in ("udp | format json", dump), ("syslog | protocol udp", syslog):
        small, large = medians(rounds, *(partial(receive, setup, keys, spell, count)
                                         for count in sizes(setup, 2)))
        yield growth(f"source {keys.split()[0]}, by UDP", small, large)
