"""PyTorch tensors where the `gpu` extra is not installed."""

import numpy as np
import pytest

import inlier

pytestmark = pytest.mark.slow


@pytest.fixture
def torch(monkeypatch):
    monkeypatch.setattr("inlier._checks.has_adapter", lambda: False)
    return pytest.importorskip("torch")


def test_a_tensor_on_the_cpu_gives_the_answer_of_its_array(torch):
    X = np.random.default_rng(0).standard_normal((500, 4))
    np.testing.assert_array_equal(inlier.mean(torch.from_numpy(X)).mean, inlier.mean(X).mean)


def test_a_tensor_elsewhere_names_the_extra(torch):
    with pytest.raises(inlier.InlierError, match=r"\.\[gpu\]"):
        inlier.mean(torch.empty((500, 4), device="meta"))
