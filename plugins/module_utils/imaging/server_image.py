"""Builds the image of one kind of server: its packages, its modules built and signed, and nothing of any one host."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..core import commands
from ..core.results import verdict
from . import bootstrap, signing_key, store
from .fill import Recipe

PROGRAMS = Path("/usr/local/lib/railyard")
_INSIDE = "/run/railyard-build"
_DKMS_SETTINGS = "etc/dkms/framework.conf.d/railyard.conf"
# What packages make for their host when they are installed. The installer, `site` or the first boot makes it anew.
_OF_ONE_HOST = (
    *("etc/hostname", "etc/machine-id", "var/lib/dbus/machine-id", "etc/nvme/host*", "etc/iscsi/initiatorname.iscsi"),
    *("etc/ssh/ssh_host_*", "etc/munge/munge.key", "etc/ssl/*/ssl-cert-snakeoil.*"),
    *("var/lib/systemd/random-seed", "var/lib/systemd/credential.secret", "var/lib/dkms/mok.*"),
    *("var/lib/shim-signed/mok/MOK.*", _DKMS_SETTINGS),
)
_PRIVATE_KEY = re.compile(rb"^-----BEGIN [A-Z ]*PRIVATE KEY-----\r?\n[\w+/]{40}", re.MULTILINE)
_MAX_KEY_BYTES = 1 << 16


def _hooks(recipe: Recipe, work: Path) -> list[str]:
    """mmdebstrap's options. DKMS gets the key through a mount, so that it is never written into the image."""
    (work / "recipe.json").write_text(json.dumps(recipe))
    (work / "debconf").write_text("".join(f"{line}\n" for line in recipe["debconf"]))
    key = f"{_INSIDE}/key"
    (work / "dkms").write_text(
        f"mok_signing_key={key}/{signing_key.KEY}\nmok_certificate={key}/{signing_key.CERTIFICATE}\n"
        "try_sign_modules=true\n"  # Newer releases of DKMS would sign nothing in a chroot.
    )
    steps = [
        f'install -D --mode=644 {work}/dkms "$1"/{_DKMS_SETTINGS}',
        f'install -D {work}/recipe.json "$1"{_INSIDE}/recipe.json',
        f'mount --mkdir --bind --read-only {signing_key.folder()} "$1"{key}',
        f'mount --mkdir --bind --read-only {PROGRAMS} "$1"{_INSIDE}/programs',
        f'chroot "$1" env --chdir={_INSIDE}/programs python3 -B -m installer.imaging.fill {_INSIDE}/recipe.json',
        f'umount "$1"{key} "$1"{_INSIDE}/programs && rm -r "$1"{_INSIDE}',
    ]
    answers = f'--essential-hook=chroot "$1" debconf-set-selections < {work}/debconf'
    return [answers, *(f"--customize-hook={step}" for step in steps)]


def _private_keys(root: Path) -> Iterator[str]:
    for top in ("etc", "root", "var"):
        for folder, _, names in os.walk(root / top):
            for path in (Path(folder, name) for name in names):
                is_small = path.is_file() and not path.is_symlink() and path.stat().st_size < _MAX_KEY_BYTES
                if is_small and _PRIVATE_KEY.search(path.read_bytes()):
                    yield f"/{path.relative_to(root)}"


def scrub(root: Path) -> None:
    """Takes out what belongs to one host, and refuses a private key that it does not know of."""
    for pattern in _OF_ONE_HOST:
        for path in root.glob(pattern):
            path.unlink()
    resolver = root / "etc/resolv.conf"
    if resolver.exists() and not resolver.is_symlink():  # It is the services host's.
        resolver.write_text("")
    heading = "A package has put a private key into the image, which every server would share. Fix: leave it out"
    verdict(heading, sorted(_private_keys(root)))


def require_built_modules(root: Path) -> None:
    """DKMS links each module to the kernels that have it. A package is content with a module that was only added."""
    added = (path for path in root.glob("var/lib/dkms/*") if path.is_dir())
    unbuilt = sorted(path.name for path in added if not any(path.glob("kernel-*")))
    verdict("DKMS has not built these modules for the image's kernel. Fix: pin a kernel that they support", unbuilt)


def _signed_modules(root: Path) -> list[str]:
    """The modules that DKMS has built. Each must be signed, or it would not load under Secure Boot."""
    paths = sorted(f"/{path.relative_to(root)}" for path in root.glob("usr/lib/modules/*/updates/**/*.ko*"))
    signers = {path: commands.run(["chroot", str(root), "modinfo", "--field=signer", path]).strip() for path in paths}
    unsigned = [path for path, signer in signers.items() if not signer]
    verdict("DKMS has not signed these modules. Fix: see why in the packages' own settings for DKMS", unsigned)
    return sorted({Path(path).name.partition(".")[0] for path in paths if signers[path] == signing_key.SUBJECT})


def build(recipe: Recipe, folder: Path) -> store.Built:
    signing_key.ensure()
    with bootstrap.work_folder() as work:
        root = bootstrap.bootstrap(recipe["distribution"], work, _hooks(recipe, work))
        require_built_modules(root)
        scrub(root)
        built = store.Built(
            checksum_of=store.ARCHIVE,
            packages=bootstrap.packages(root),
            signed_modules=_signed_modules(root),
            grub_options=recipe["grub_options"],
            kernel_line="",
        )
        pack = ["tar", "--create", "--use-compress-program=zstd -T0", "--numeric-owner", "--xattrs"]
        commands.run([*pack, f"--file={folder / store.ARCHIVE}", f"--directory={root}", "."], bootstrap.SECONDS)
    return built
