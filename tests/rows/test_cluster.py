"""A real cluster of two processes on loopback."""

import os
import pickle
from contextlib import contextmanager

import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster
from storages import ragged

import inlier
from inlier import simulate
from inlier._progress import progress_to
from inlier._rows import Rows, cluster, on_cluster

pytestmark = pytest.mark.slow

DATA = simulate.huber(60_000, 16, share=0.75, attack=simulate.Decoys(2, 14))
FIELDS = {inlier.mean: "mean", inlier.list_means: "means", inlier.covariance: "covariance", inlier.locate: "location"}


@contextmanager
def two_workers():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as local, Client(local) as client:
        yield client


@pytest.fixture(scope="module")
def client():
    with two_workers() as client:
        yield client


@pytest.mark.parametrize("function", FIELDS)
@pytest.mark.parametrize("chunked", [ragged, lambda X: da.from_array(X, chunks=(1500, -1))], ids=["ragged", "many"])
def test_the_answer_is_that_in_memory(client, function, chunked):
    found, expected = (getattr(function(X), FIELDS[function]) for X in (chunked(DATA.X).persist(), DATA.X))
    np.testing.assert_allclose(np.sort(found, axis=0), np.sort(expected, axis=0), atol=0.01)


@pytest.mark.parametrize("function", FIELDS)
def test_the_rows_stay_on_the_workers(client, function, monkeypatch):
    X, received = da.random.default_rng(0).standard_normal((400_000, 64), chunks=(50_000, -1)).persist(), []
    computed = cluster._computed

    def measured(tasks):
        received.append(len(pickle.dumps(results := computed(tasks))))
        return results

    monkeypatch.setattr(cluster, "_computed", measured)
    function(X)
    assert sum(received) < 0.2 * X.nbytes


def test_chunks_of_unknown_size(client):
    X = da.from_array(DATA.X, chunks=(9000, -1))
    assert len(inlier.mean(X[X[:, 0] > 0]).outliers) == np.count_nonzero(DATA.X[:, 0] > 0)


def test_the_command_reads_its_file_on_the_workers(client, tmp_path, capsys):
    from inlier._cli import main

    np.save(tmp_path / "rows.npy", DATA.X)
    assert main(["mean", str(tmp_path / "rows.npy"), "--scheduler", client.scheduler.address]) == 0
    assert f"{DATA.good.mean():.1%} of the rows are good" in capsys.readouterr().out


def test_rows_in_memory_can_be_sent_to_a_cluster(client):
    with on_cluster(client.scheduler.address, Rows.of(DATA.X[:5000])) as rows:
        assert (inlier.mean(rows).outliers == ~DATA.good[:5000]).all()


def test_a_worker_lost_during_a_fit_changes_nothing():
    with two_workers() as client:
        X = da.random.default_rng(0).standard_normal((80_000, 16), chunks=(10_000, -1))
        X = (X + 20 * (X[:, :1] > 1)).persist()
        expected, before, passes = inlier.mean(X).mean, client.run(os.getpid), []

        def kill_at_second_pass(done, total):
            passes.extend([done] * (done == 0))
            if done == 0 and len(passes) == 2:
                os.kill(next(iter(before.values())), 9)

        with progress_to(kill_at_second_pass):
            found = inlier.mean(X).mean
        assert len(passes) >= 2
        np.testing.assert_array_equal(found, expected)
