import pytest

from driver import Process


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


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
