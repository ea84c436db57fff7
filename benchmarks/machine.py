"""The hardware and versions that a report's figures belong to."""

import platform
from importlib.metadata import version

from threadpoolctl import threadpool_info

PACKAGES = ("inlier", "numpy", "scikit-learn", "statsmodels")


def describe() -> str:
    threads = max((pool["num_threads"] for pool in threadpool_info()), default=1)
    versions = ", ".join(f"{package} {version(package)}" for package in PACKAGES)
    return (
        f"{platform.system()} {platform.machine()}, {threads} threads; Python {platform.python_version()}, {versions}."
    )
