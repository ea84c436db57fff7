"""The package as a user gets it: installed in a new environment, and run away from the checkout."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import numpy as np
import pytest

from inlier import simulate

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).resolve().parents[1]


def run(*command, cwd):
    """The command's output. PYTHONPATH is withheld, since it could lead back to the checkout."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", CHECKOUT, cwd=folder)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def git_url():
    """Installs the last commit, so it also catches a file that was never added."""
    if not (CHECKOUT / ".git").exists():
        pytest.skip("not a git checkout")
    return f"git+{CHECKOUT.as_uri()}"


@pytest.fixture(scope="module", params=["wheel", "git_url"])
def command(request, tmp_path_factory):
    """The `inlier` executable of an environment that holds the package and its dependencies, and no extras."""
    home = tmp_path_factory.mktemp("environment")
    venv.create(home, with_pip=True)
    scripts = Path(sysconfig.get_path("scripts", "venv", vars={"base": str(home)}))
    run(scripts / "python", "-m", "pip", "install", request.getfixturevalue(request.param), cwd=home)
    return scripts / "inlier"


def test_wheel_is_marked_as_typed(wheel):
    with zipfile.ZipFile(wheel) as archive:
        assert "inlier/py.typed" in archive.namelist()


def test_installed_command_lists_the_good_minority_in_a_csv_file(command, tmp_path):
    sample = simulate.huber(3000, 12, share=0.2, attack=simulate.Decoys(groups=4), mean=7.0)
    np.savetxt(tmp_path / "rows.csv", sample.X, delimiter=",")

    answer = json.loads(run(command, "list-means", "rows.csv", "--min-share", "0.15", "--json", cwd=tmp_path))

    assert len(answer["means"]) == 5
    assert sample.error(answer["means"]) < 1.2 * sample.oracle_error


def test_installed_command_finds_the_good_majority_in_an_npy_file(command, tmp_path):
    sample = simulate.huber(3000, 12, share=0.7, attack=simulate.Shift(distance=10), mean=7.0)
    np.save(tmp_path / "rows.npy", sample.X)

    answer = json.loads(run(command, "mean", "rows.npy", "--json", cwd=tmp_path))

    assert sample.error(answer["mean"]) < 1.1 * sample.oracle_error
