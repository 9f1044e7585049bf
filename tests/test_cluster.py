"""A real local scheduler with two worker processes."""

import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from distributed import Client, LocalCluster, get_task_stream

import analysis
from analysis.parallel import run_tasks
from tests.made import shape_space, tables, write_study
from tests.test_terms import corpus


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        yield cluster


def assert_same_tables(one, other):
    paths = [*one.glob("tables/*.csv"), *one.glob("spaces/*.csv")]
    assert len(paths) > 3
    for path in paths:
        assert path.read_bytes() == (other / path.relative_to(one)).read_bytes(), path.name


@pytest.mark.slow
def test_a_report_on_the_cluster_equals_a_local_one_though_a_worker_is_killed(cluster, tmp_path):
    study = write_study(tmp_path, tables(30, raters=6), "[parameters]\ndimensions = [1, 2, 3]\n")
    with Client(cluster) as client, ThreadPoolExecutor() as pool:
        report = pool.submit(
            shape_space, "report", study, "--out", tmp_path / "far", "--scheduler", cluster.scheduler_address
        )
        busy = []
        while not busy and not report.done():
            time.sleep(0.01)
            busy = [
                worker for worker, tasks in client.processing().items() if any("_refit" in str(key) for key in tasks)
            ]
        assert busy, report.result().stderr
        os.kill(client.run(os.getpid, workers=busy[:1])[busy[0]], signal.SIGKILL)
        assert report.result().returncode == 0, report.result().stderr
    local = analysis.Run(analysis.load_study(study), tmp_path / "near", n_jobs=1)
    for name in ("claims", "ellipses", "variants", "hyperplanes"):
        local.table(name)
    assert_same_tables(tmp_path / "near", tmp_path / "far")


def test_terms_go_to_the_cluster_too(cluster, tmp_path):
    study = analysis.make_study(documents=corpus(120), parameters={"dimensions": 5})
    local = analysis.Run(study, tmp_path / "near").table("terms")
    with Client(cluster) as client, get_task_stream(client) as stream:
        far = analysis.Run(study, tmp_path / "far", scheduler=cluster.scheduler_address).table("terms")
    assert far.equals(local)
    assert any("fair_scores" in str(task["key"]) for task in stream.data)


class Counted(list):
    journeys = 0

    def __reduce__(self):
        Counted.journeys += 1
        return list, (self[:],)


def test_a_shared_argument_travels_once_and_outlives_its_worker(cluster, tmp_path):
    def total(numbers, array, task):
        if task == 5 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return sum(numbers) + array.sum() + task

    shared = Counted(range(1000)), np.ones(100_000)
    with analysis.connected(cluster.scheduler_address):
        results = run_tasks(total, [(*shared, task) for task in range(20)], n_jobs=-1)
    assert results == [599_500 + task for task in range(20)]
    assert Counted.journeys == 1


@pytest.mark.slow
def test_a_scheduler_that_is_not_there(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        result = shape_space("report", "--scheduler", address, cwd=tmp_path)
    assert result.returncode == 1
    assert result.stderr.strip().startswith(f"Error: No Dask scheduler answers at {address}")
