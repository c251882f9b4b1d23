import os
import re
import subprocess
from pathlib import Path

import pytest

import driver
from driver import BINARY, forward, run

BUILD = BINARY.parent


def output_of(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture
def prefix():
    output_of("cmake", "--install", BUILD, "--prefix", Path("usr").resolve())
    return Path("usr").resolve()


def test_the_package_runs_its_own_configuration(start, monkeypatch):
    subprocess.run(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd() / "package"],
                   check=True)
    (package,) = Path("package").glob("*.deb")
    assert {"libsqlite3-0", "tzdata"} <= set(re.split(
        "[ ,\n]", output_of("dpkg-deb", "--field", package, "Depends")))
    output_of("dpkg-deb", "--extract", package, "root")
    assert Path("root/usr/lib/systemd/system/setsuna.service").exists()
    monkeypatch.setattr(driver, "BINARY", Path("root/usr/bin/setsuna").resolve())
    daemon = start("run", "root/usr/share/setsuna/setsuna.conf",
                   env=os.environ | {"FORWARD_PORT": "0"})
    assert forward(daemon.port(), "disk", [{"capacity": "0%"}, {"capacity": "95%"}])
    while (event := daemon.event())["record"].get("capacity") != "95%":
        pass
    assert (event["rule"], event["state"]) == ("disk_full", "firing")
    assert daemon.stop().status == 0


def test_the_man_page_has_every_option_and_examples_that_can_be_copied(prefix):
    page = output_of("groff", "-man", "-ww", "-Tutf8", "-P-cbou", "-rLL=200n",
                     prefix / "share/man/man1/setsuna.1")
    words = " ".join(page.split())
    lines = [" ".join(line.split()) for line in run("--help").out.splitlines() if line[:2] == "  "]
    assert len(lines) > 50 and [line for line in lines if line not in words] == []


@pytest.mark.parametrize("typed, offered", [
    ("s", "sql status"), ("--web", "--webhook"), ("--format t", "table top tsv"),
    ("sql --output ", "table json csv"), ("-debug o", "on only"), ("--standalone -tri", "-trigger"),
    ("--time ", ""), ("-event ", ""), ("run ", "")])
def test_completion(prefix, typed, offered):
    words = [str(prefix / "bin/setsuna"), *typed.split(" ")]
    assert output_of(
        "bash", "-c", f'. {prefix}/share/bash-completion/completions/setsuna; COMP_CWORD=$#; '
        '_setsuna "$0" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"', *words) == offered + "\n"
