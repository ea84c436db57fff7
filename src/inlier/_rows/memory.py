"""Refusing at once what cannot fit in memory, since the system would otherwise end the process without a word."""

import os

from inlier._errors import InputValueError


def require_memory(size: float, purpose: str, remedy: str) -> None:
    """Raise unless the machine has `size` bytes. Windows does not say, but there a failed allocation is an error."""
    if hasattr(os, "sysconf") and size > (limit := os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")):
        raise InputValueError(
            f"{purpose} needs about {size / 1e9:,.0f} GB, and this machine's memory is {limit / 1e9:,.0f} GB. {remedy}"
        )
