"""Real servers on loopback, each in a temporary folder. `scripts/test --all` installs them."""

import pytest

from server import Redis, Server

CLICKHOUSE = """<yandex><logger><level>error</level><console>1</console></logger>
<listen_host>127.0.0.1</listen_host><http_port>{port}</http_port><path>./</path>
<timezone>UTC</timezone><mark_cache_size>10000000</mark_cache_size>
<users_config>config.xml</users_config><profiles><default/></profiles><quotas><default/></quotas>
<users><default><password>s3cret</password><profile>default</profile><quota>default</quota>
<networks><ip>127.0.0.1</ip></networks></default></users></yandex>"""


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


@pytest.fixture(scope="session")
def mongo(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("mongo"), "mongod --dbpath . --bind_ip 127.0.0.1 "
                "--port {port} --nounixsocket --wiredTigerCacheSizeGB 0.25") as server:
        yield server


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("minio"),
                "minio --certs-dir certs server data --address 127.0.0.1:{port}",
                MINIO_ROOT_USER="tester", MINIO_ROOT_PASSWORD="s3cret-s3cret", MINIO_BROWSER="off",
                MINIO_UPDATE="off") as server:
        yield server


@pytest.fixture(scope="session")
def clickhouse(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("clickhouse"),
                    "clickhouse-server --config-file config.xml")
    (server.folder / "config.xml").write_text(CLICKHOUSE.format(port=server.port))
    with server:
        yield server
