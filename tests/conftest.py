import random

import pytest

import driver
from driver import Process

pytest.register_assert_rewrite("archive_suite")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / ".state"))


@pytest.fixture(autouse=True)
def own_database(monkeypatch):
    """Keeps each test away from the others, and from any setsuna that really runs here."""
    one, other = map(str, random.SystemRandom().sample(range(20000, 65000), 2))
    monkeypatch.setattr(driver, "DATABASE", ["-masterport", one, "-dbport", other])


@pytest.fixture
def start():
    """Starts setsuna with its input open, and kills it if the test leaves it running."""
    processes = []

    def start_one(*arguments, **settings):
        processes.append(Process(*arguments, **settings))
        return processes[-1]

    yield start_one
    for process in processes:
        process.kill()
        process.wait()
        assert "ThreadSanitizer" not in process.leftover_errors()
    # Any start removes what those that were killed have left.
    driver.run("status")
