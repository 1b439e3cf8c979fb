"""Which Slurm can follow which, and which Slurm a Pyxis was built for."""

from __future__ import annotations

import re
import struct
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypedDict

from ...core.errors import NodeError
from ...core.results import Outcome
from ...packages import apt
from . import client

Version = tuple[int, ...]

CLIENTS = ("slurm-client", "slurm-smd-client")
PYXIS = "nvslurm-plugin-pyxis"
_PLUGIN = "usr/lib/*/slurm/spank_pyxis.so"
_OLDEST = (24, 11)
_MAX_RELEASES_AHEAD = 3
_DYNAMIC_SYMBOLS = 11


def _count(release: Version) -> int:
    """Numbers the releases in a row. There are two a year."""
    return 2 * release[0] + (1 if release[1] > 6 else 0)


def refuse_jump(old: str, new: str) -> None:
    if apt.release(new) < apt.release(old):
        raise NodeError(f"Slurm {old} cannot go back to {new}. Fix: set slurm_version to {old} or later.")
    if _count(apt.release(new)) - _count(apt.release(old)) > _MAX_RELEASES_AHEAD:
        year, second = divmod(_count(apt.release(old)) + _MAX_RELEASES_AHEAD, 2)
        raise NodeError(
            f"Slurm {new} cannot take over from {old}, which is more than {_MAX_RELEASES_AHEAD} releases older. "
            f"Fix: upgrade to {year}.{'11' if second else '05'} first."
        )


def installed() -> str | None:
    have = apt.installed()
    return next((have[name].version for name in CLIENTS if name in have), None)


def installed_versions() -> dict[str, str]:
    """The versions of Slurm and Pyxis, if Railyard could have installed that Slurm.

    Slurm's lacks its Debian revision, which a security update replaces.
    """
    slurm = installed()
    if not slurm or apt.release(slurm) < _OLDEST:
        return {}
    versions = {"slurm": re.sub(r"(?<!-nebius)-\d[^-]*$", "", slurm)}
    if pyxis := apt.installed().get(PYXIS):
        versions["pyxis"] = pyxis.version
    return versions


def as_built(pins: Mapping[str, str], keep: Sequence[str], built: Mapping[str, str]) -> dict[str, str]:
    """The pins, with those in `keep` at the versions that the cluster was built with."""
    return {
        name: built.get("pyxis" if name == PYXIS else "slurm", pin) if name in keep else pin
        for name, pin in pins.items()
    }


class _Section(NamedTuple):
    """An ELF section's header. For a table of symbols, `names` is the index of the section with their names."""

    kind: int
    address: int
    offset: int
    length: int
    names: int


def built_for(plugin: bytes) -> Version:
    """A SPANK plugin's `plugin_version`, from its 64-bit ELF file. Loading it would take Slurm's own symbols."""
    (start,) = struct.unpack_from("<Q", plugin, 0x28)
    size, count = struct.unpack_from("<HH", plugin, 0x3A)
    sections = [_Section(*struct.unpack_from("<4xI8xQQQI", plugin, start + n * size)) for n in range(count)]
    for table in sections:
        if table.kind != _DYNAMIC_SYMBOLS:
            continue
        symbols = plugin[table.offset : table.offset + table.length]
        for name, index, address in struct.iter_unpack("<I2xHQ8x", symbols):
            if index and plugin.startswith(b"plugin_version\0", sections[table.names].offset + name):
                at = sections[index].offset + address - sections[index].address
                return tuple(reversed(plugin[at : at + 3]))
    raise NodeError("spank_pyxis.so names no Slurm release. Fix: rebuild it.")


def refuse_foreign_pyxis(pins: Mapping[str, str], slurm: str, *, check_mode: bool) -> None:
    """Looks into the package before it is installed. Slurm loads only plugins of its own release."""
    if PYXIS not in pins:
        return
    have = apt.installed().get(PYXIS)
    with tempfile.TemporaryDirectory() as folder:
        root = Path("/")
        if not (have and apt.matches(have.version, pins[PYXIS])):
            if check_mode:
                return
            root = apt.unpack(PYXIS, pins[PYXIS], Path(folder))
        releases = {built_for(path.read_bytes())[:2] for path in root.glob(_PLUGIN)}
    if releases != {apt.release(slurm)[:2]}:
        built = ", ".join(f"{major}.{minor:02}" for major, minor in releases) or "no release"
        raise NodeError(
            f"Pyxis {pins[PYXIS]} was built for Slurm {built}, and would not load in {slurm}. "
            "Fix: build it against that Slurm, and give the package's whole version in slurm_pyxis_version."
        )


class Params(TypedDict):
    version: str
    pinned: dict[str, str]
    keep: list[str]
    built: dict[str, str]
    upgrade: bool
    follows_controller: bool


def kept_versions(of_cluster: dict[str, str]) -> dict[str, str]:
    """The versions to stay at: the node's own, unless the cluster has another Slurm."""
    own = installed_versions()
    is_alike = of_cluster.get("slurm") in (None, own.get("slurm"))
    return of_cluster | own if is_alike else of_cluster


def validate_release(params: Params, *, check_mode: bool) -> Outcome:
    have = installed()
    built = kept_versions(params["built"]) if params["keep"] else {}
    wanted = built.get("slurm", params["version"])
    pins = as_built(params["pinned"], params["keep"], built)
    differs = have is not None and not apt.matches(have, wanted)
    if params["upgrade"] and not have:
        raise NodeError("Slurm is not installed here. Fix: build this node with site, or leave it out with --limit.")
    if have and differs:
        refuse_jump(have, wanted)
        if not params["upgrade"]:
            whose = "The cluster's Slurm is" if built else "slurm_version: is"
            raise NodeError(f"{whose} {wanted}, but this node has {have}. Fix: run the upgrade playbook.")
        if not check_mode:
            apt.available(pins)
    if params["follows_controller"] and not check_mode:
        running = client.controller_version()
        if apt.release(running)[:2] < apt.release(wanted)[:2]:
            raise NodeError(f"The controller runs Slurm {running}, and no node may be ahead. Fix: upgrade it first.")
    refuse_foreign_pyxis(pins, wanted, check_mode=check_mode)
    return {"changed": False, "differs": differs, "pinned": pins}
