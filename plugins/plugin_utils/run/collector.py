"""Python's collector of reference cycles walks all objects again and again while millions are made that stay."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_WALKS = 100_000


@contextmanager
def seldom() -> Iterator[None]:
    before = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_WALKS)
    try:
        yield
    finally:
        gc.set_threshold(*before)
