"""The id by which approvals, pages and devices name a bundle."""

from __future__ import annotations

from collections.abc import Mapping
from hashlib import sha256


def bundle_id(digests: Mapping[str, str]) -> str:
    """It covers only the design and the devices' files, so a notice does not alter it and a page can show it."""
    paths = sorted(path for path in digests if "/" in path or path == "inventory.json")
    paths.sort(key=digests.__getitem__)
    whole = sha256()
    for number, path in enumerate(paths):
        separator = "\n" if number else ""
        whole.update(f"{separator}{digests[path]} {path}".encode())
    return whole.hexdigest()[:12]


def id_of_files(files: Mapping[str, bytes]) -> str:
    return bundle_id({path: sha256(content).hexdigest() for path, content in files.items()})
