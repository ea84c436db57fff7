"""Fit a response that is the highest of several noisy planes, as under self-selection."""

from dataclasses import replace

import inlier
from inlier._cli import max_affine

COMMAND = replace(max_affine.COMMAND, function=inlier.max_linear)
