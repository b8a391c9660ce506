"""Against a real scheduler and two worker processes, all on loopback."""

import json
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import numpy as np
import pytest
from distributed import Client

from stgs_lab._common.progress import listening
from stgs_lab.study import Study, read_runs, run_study
from stgs_lab.study._execution import _cluster
from tests.study.support import TINY, assert_same_as_trained, wait_for

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:

        def start(name, *arguments):
            (home / name).mkdir()
            log = stack.enter_context((home / f"{name}.log").open("w"))
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            process = subprocess.Popen(command, cwd=home / name, stdout=log, stderr=log)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        contact = home / "scheduler.json"
        scheduler = start("scheduler", "scheduler", "--port", "0", "--scheduler-file", contact)
        options = ["--scheduler-file", contact, "--nthreads", "1", "--no-nanny"]
        workers = {
            home / name: start(name, "worker", *options, "--local-directory", home / name)
            for name in "ab"
        }
        wait_for(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=180)
        yield SimpleNamespace(address=address, scheduler=scheduler, workers=workers)


def test_a_worker_is_killed_in_mid_run(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(_cluster, "SLICE_SECONDS", 0)  # Each slice then takes one step.
    table = np.indices((8, 8)).reshape(2, -1).T
    own, out = tmp_path / "own.npz", tmp_path / "out"
    np.savez(own, stimuli=np.eye(8)[table].reshape(64, -1), attributes=table)
    settings = {key: value for key, value in TINY.items() if key != "attributes"}
    good = Study.grid(**settings | {"samples": 48}, stimuli=own, seeds=2)
    diverging = Study.grid(**TINY, learning_rate=1e30, seeds=[2])

    def in_mid_run(home):
        with suppress(OSError):  # Scratch folders come and go.
            return any(home.glob("*/worker-*/*/run/metrics.csv"))

    def kill_a_worker():
        cluster.workers[wait_for(lambda: next(filter(in_mid_run, cluster.workers), None))].kill()

    killer = threading.Thread(target=kill_a_worker)
    killer.start()
    fractions = []
    with listening(lambda _, fraction: fractions.append(fraction)):
        result = run_study(Study([*good.runs, *diverging.runs]), out, cluster=cluster.address)
    killer.join()
    assert {process.poll() for process in cluster.workers.values()} == {-9, None}
    assert len(result.trained) == 2 and not result.unfinished
    assert ["diverged" in error for error in result.failed.values()] == [True]
    assert len(fractions) > 2 * 3, "each run took three slices"
    assert fractions == sorted(fractions) and fractions[-1] == pytest.approx(1)
    assert_same_as_trained(good, out)
    assert list(read_runs(out).stimuli) == ["own.npz"] * 2
    for name in result.trained:
        assert (out / "runs" / name / "language.csv").exists()
        record = json.loads((out / "runs" / name / "config.json").read_text())
        assert record["config"]["stimuli"] == str(own)

    with Client(cluster.address, set_as_default=False) as client:
        assert len(run_study(good, out, cluster=client).reused) == 2
        assert len(client.nthreads()) == 1


def test_a_time_limit_brings_the_checkpoint_home(cluster, tmp_path):
    study = Study.grid(**TINY | {"samples": 10**8}, seeds=1)
    with Client(cluster.address, set_as_default=False) as client:
        result = run_study(study, tmp_path, cluster=client, time_limit=2)
        assert client.status == "running"
    (name,) = result.unfinished
    assert (tmp_path / "runs" / name / "checkpoint.pt").exists()


def test_ctrl_c_frees_the_workers(cluster, tmp_path, monkeypatch):
    homes = [home for home, process in cluster.workers.items() if process.poll() is None]

    def busy():
        with suppress(OSError):
            return any(any(home.glob("*/worker-*/*/run")) for home in homes)

    def interrupt(*_):
        wait_for(busy)
        raise KeyboardInterrupt

    monkeypatch.setattr(_cluster._Session, "updates", interrupt)
    with pytest.raises(KeyboardInterrupt):
        run_study(Study.grid(**TINY | {"samples": 10**8}), tmp_path, cluster=cluster.address)
    wait_for(lambda: busy() is False)  # It gives up long before a slice would end.


def test_a_lost_scheduler_is_one_message(cluster, tmp_path, monkeypatch):
    updates = _cluster._Session.updates

    def after_the_kill(session, until):
        cluster.scheduler.kill()
        return updates(session, until)

    monkeypatch.setattr(_cluster._Session, "updates", after_the_kill)
    monkeypatch.setattr(_cluster, "CONNECT_SECONDS", 3)
    with pytest.raises(ConnectionError, match="scheduler was lost"):
        run_study(Study.grid(**TINY, seeds=1), tmp_path, cluster=cluster.address)


def test_an_address_where_nothing_listens(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(_cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        outcome = cli("study", "split", "--out", tmp_path, "--cluster", address)
    assert f"No Dask scheduler answers at {address}" in outcome.error
