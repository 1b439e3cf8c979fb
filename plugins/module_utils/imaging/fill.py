"""Installs a recipe's packages inside an image, with the code that `site` uses on a node.

Usage, in the image's root: python3 -m installer.imaging.fill RECIPE.json
"""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict

from ..core import commands, node_state
from ..core.errors import NodeError
from ..core.node_state import NodeState
from ..packages import apt, signing_keys
from .bootstrap import Distribution

_STATE = "image_packages"
_WANTED_AT_BOOT = Path("/etc/systemd/system/multi-user.target.wants")


class Recipe(TypedDict):
    """All that goes into an image. `package_sets` are as the roles want them, in their order."""

    distribution: Distribution
    kernel: Mapping[str, Any]  # A set of packages too.
    files: dict[str, str]  # By their paths. They are written before any of these packages is installed.
    signing_keys: list[Mapping[str, Any]]
    package_sets: list[Mapping[str, Any]]
    grub_options: list[str]
    debconf: list[str]


def _for_the_images_kernel(wanted: apt.PackageSet) -> apt.PackageSet:
    """The kernel that runs is the services host's."""
    if not wanted.kernel_headers:
        return wanted
    kernels = (path.name.removeprefix("vmlinuz-") for path in Path("/boot").glob("vmlinuz-*"))
    return replace(
        wanted, kernel_headers=False, present=[*wanted.present, *(f"linux-headers-{name}" for name in kernels)]
    )


def _disable_services_of(packages: Sequence[str]) -> None:
    """They would start at the first boot, before `site` has configured them."""
    own = {Path(path).name for path in commands.run(["dpkg-query", "--listfiles", *packages]).splitlines()}
    for unit in sorted(own & {path.name for path in _WANTED_AT_BOOT.glob("*.service")}):
        commands.run(["systemctl", "disable", "--", unit])


def fill(recipe: Recipe) -> None:
    for name, text in recipe["files"].items():
        Path(name).write_text(text)
    for path in Path("/etc/apt/sources.list.d").glob("0000*"):  # mmdebstrap's own list of the same archives.
        path.unlink()
    signing_keys.converge([signing_keys.Key(**key) for key in recipe["signing_keys"]], check_mode=False)
    sets = [apt.PackageSet.of(given) for given in (recipe["kernel"], *recipe["package_sets"])]
    for wanted in sets:
        apt.converge(NodeState(_STATE), _for_the_images_kernel(wanted), maintenance=True, check_mode=False, run=1)
    for wanted in sets:
        named = {*wanted.present, *wanted.pinned} & apt.installed().keys()
        if named and not wanted.start:
            _disable_services_of(sorted(named))
    (node_state.HOME / f"{_STATE}.json").unlink(missing_ok=True)
    commands.run(["systemctl", "enable", "systemd-networkd.service"])


if __name__ == "__main__":
    try:
        fill(json.loads(Path(sys.argv[1]).read_bytes()))
    except NodeError as error:
        sys.exit(str(error))
