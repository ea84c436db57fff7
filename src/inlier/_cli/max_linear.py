"""Fit a response that is the highest of several noisy planes, as under self-selection."""

from functools import partial

import inlier
from inlier._cli import max_affine

add_arguments = max_affine.add_arguments
run = partial(max_affine.run, function=inlier.max_linear)
