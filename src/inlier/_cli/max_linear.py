"""`inlier max-linear`: what it calls, and what it prints."""

from dataclasses import replace

import inlier
from inlier._cli import max_affine

COMMAND = replace(max_affine.COMMAND, function=inlier.max_linear)
