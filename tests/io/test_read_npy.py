import numpy as np
import pytest
from numpy.testing import assert_array_equal

from inlier import InlierError
from inlier._io import Choice, read_table

VALUES = np.arange(12, dtype=np.float32).reshape(4, 3)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data.npy"


@pytest.mark.parametrize("values", [VALUES, np.asfortranarray(VALUES), VALUES.astype(np.int8), VALUES[:, 0]])
def test_arrays_are_mapped_read_only_in_their_own_type(path, values):
    np.save(path, values)
    table = read_table(path)
    assert isinstance(table.values, np.memmap)
    assert not table.values.flags.writeable
    assert table.values.dtype == values.dtype
    assert_array_equal(table.values, values.reshape(4, -1))


def test_columns_are_named_by_position(path):
    np.save(path, VALUES)
    table = read_table(path, Choice(["2", "0"]))
    assert table.names == ("2", "0")
    assert_array_equal(table.values, VALUES[:, [2, 0]])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (VALUES.astype(object), "Python objects"),
        (VALUES.astype(complex), "complex128"),
        (np.array(["a"]), "not real numbers"),
        (np.zeros((2, 2, 2)), r"shape \(2, 2, 2\)"),
    ],
)
def test_other_arrays_are_refused(path, values, message):
    np.save(path, values)
    with pytest.raises(InlierError, match=message):
        read_table(path)


@pytest.mark.parametrize("kept_bytes", [0, 20, -8])
def test_a_truncated_file_is_refused(path, kept_bytes):
    np.save(path, VALUES)
    path.write_bytes(path.read_bytes()[:kept_bytes])
    with pytest.raises(InlierError, match=r"not a whole \.npy file"):
        read_table(path)
