"""What goes into a server's image and into the installer, from the roles' options."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

from ...module_utils.imaging import boot_files, fill
from ...module_utils.imaging.bootstrap import Distribution
from ...module_utils.packages.apt import PackageSet, matches
from ...module_utils.sources.request import Request
from ..downloads import images
from ..operating_systems import loader as operating_systems
from ..rendering import role as roles
from ..rendering.files import render
from ..rendering.memo import LastResultCache
from ..rendering.options import Options
from . import source_requests

_INIT = "etc/railyard/installer-init"
# The packages would take these from the services host, on which they are installed.
_OF_NO_HOST = {
    "/etc/mdadm/mdadm.conf": "HOMEHOST <system>\nMAILADDR root\n",
    "/etc/initramfs-tools/conf.d/railyard": "RESUME=none\nFSTYPE=ext4\n",
}


def _distribution(repositories: Options, request: Request, packages: Sequence[str]) -> Distribution:
    apt = operating_systems.load(repositories["railyard_os"])["apt"]
    sources = request.apt_files[f"sources.list.d/{apt['sources_name']}.sources"]
    return Distribution(suite=apt["suites"][0], sources=sources, packages=list(packages))


def _stated(fields: Mapping[str, object]) -> dict[str, object]:
    """Without the empty ones, so that a field which a later release adds gives no image another id."""
    return {name: value for name, value in fields.items() if value or name == "start"}


def _pinned_as_at_first(first: PackageSet, built: PackageSet) -> PackageSet:
    """A pin that the built cluster meets stays as it is written, so that a replacement gets the first image."""
    met = {name: pin for name, pin in first.pinned.items() if matches(built.pinned[name], pin)}
    return replace(built, pinned={**built.pinned, **met})


def of_server(host: source_requests.HostRoles, slurm_built: Mapping[str, str]) -> fill.Recipe:
    """`host` has the roles that `site` applies, and `repositories` with the distribution's archive."""
    repositories = host["repositories"]
    system = operating_systems.load(repositories["railyard_os"])["image"]
    request = source_requests.of_host(host, "x86_64", slurm_built)
    sets = map(_pinned_as_at_first, source_requests.of_host(host, "x86_64", {}).package_sets, request.package_sets)
    pinned_kernel = host.get("base", {}).get("base_kernel")
    return fill.Recipe(
        distribution=_distribution(repositories, request, images.OF_A_SERVER),
        kernel={"pinned": pinned_kernel} if pinned_kernel else {"present": [system["kernel"]]},
        files={f"/etc/apt/{name}": text for name, text in request.apt_files.items()} | _OF_NO_HOST,
        signing_keys=[asdict(repository.key) for repository in request.repositories],
        package_sets=[*(_stated(asdict(each)) for each in sets), {"present": system["packages"]}],
        grub_options=system["grub_options"],
        debconf=system["debconf"],
    )


def of_installer(repositories: Options, installer: Options) -> boot_files.Recipe:
    system = operating_systems.load(repositories["railyard_os"])["image"]
    request = source_requests.of_host({"repositories": repositories}, "x86_64", {})
    texts = {file.path: file.content for file in render(roles.load("installer"), installer, LastResultCache())}
    return boot_files.Recipe(
        distribution=_distribution(repositories, request, [*images.OF_THE_INSTALLER, system["kernel"]]),
        shim=system["shim"],
        network_grub=images.NETWORK_GRUB,
        disc_grub=images.DISC_GRUB,
        init=texts[_INIT],
        # Without multipath, each namespace lies under its controller in sysfs.
        kernel_line=" ".join(["nvme_core.multipath=N", *installer["installer_kernel_options"]]),
    )
