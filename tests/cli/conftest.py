"""Running the command in this process."""

import pytest

from inlier._cli import main


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert (status, err) == (0, "")
        return out

    return run


@pytest.fixture
def refuse(capsys):
    def refuse(*arguments):
        status = main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert (status, out, err.count("\n")) == (2, "", 1)
        return err

    return refuse
