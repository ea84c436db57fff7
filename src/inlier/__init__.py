"""The true centre of data in which many rows, even most, are wrong."""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported on first use, so a program pays only for its own.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
