"""Checks an image, unpacks it onto the boot disks, and makes it bootable."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from hashlib import sha256
from http.client import HTTPException
from pathlib import Path
from urllib.request import build_opener

from ..core import commands
from ..core.errors import NodeError
from . import boot_disks, identity, job
from .block_devices import BlockDevice
from .job import Image, Job, RefusalError

TARGET = Path("/target")
ARCHIVE = Path("/tmp/image.tar.zst")  # In memory.
_TRIES = 3
_SECONDS = 3600


def _download(url: str) -> str:
    """Returns the checksum of what has arrived."""
    checksum = sha256()
    with build_opener().open(url, timeout=120) as answer, open(ARCHIVE, "wb") as file:
        while block := answer.read(1 << 20):
            checksum.update(block)
            file.write(block)
    return checksum.hexdigest()


def fetch(image: Image) -> Path:
    """The whole image, with the right checksum."""
    for attempt in range(1, _TRIES + 1):
        try:
            checksum = _download(image["url"])
            break
        except (OSError, HTTPException) as error:
            if attempt == _TRIES:
                raise NodeError(f"{image['url']} cannot be fetched, so no disk was touched: {error}") from error
    if checksum != image["sha256"]:
        raise RefusalError(job.DAMAGED)
    return ARCHIVE


@contextmanager
def _mounted(path: Path, *arguments: str) -> Iterator[None]:
    path.mkdir(parents=True, exist_ok=True)
    commands.run(["mount", *arguments, str(path)])
    try:
        yield
    finally:
        commands.run(["umount", "--recursive", str(path)], _SECONDS)


def _make_bootable(given: Job, disks: Sequence[str]) -> None:
    """The firmware gets an entry for each disk. If it forgets them, it finds shim in EFI/BOOT."""
    inside = ["chroot", str(TARGET)]
    install = ["grub-install", "--target=x86_64-efi", "--uefi-secure-boot", "--no-nvram"]
    commands.run([*inside, *install, *given["image"]["grub_options"]], _SECONDS)
    commands.run([*inside, "update-grub"], _SECONDS)
    shim = next(path for path in TARGET.glob("boot/efi/EFI/*/shimx64.efi"))
    loader = f"\\EFI\\{shim.parent.name}\\{shim.name}"
    labels = [f"Railyard {number}" for number in (1, 2)]
    for label in labels:
        commands.run_unchecked(["efibootmgr", "--delete-bootnum", "--label", label])  # It fails if there is none.
    for label, name in reversed(list(zip(labels, disks, strict=False))):  # The last one comes first at a boot.
        where = ["--disk", str(BlockDevice(name).path), "--part", "1", "--loader", loader]
        commands.run(["efibootmgr", "--create", "--label", label, *where])


def write(given: Job, archive: Path, disks: Sequence[str], mac: str) -> None:
    fstab = boot_disks.lay_out(disks)
    rows = [line.split() for line in fstab.splitlines() if line.strip() and not line.startswith("#")]
    sources = {path: source for source, path, *_ in rows}
    with ExitStack() as stack:
        stack.enter_context(_mounted(TARGET, sources["/"]))
        unpack = ["tar", "--extract", "--zstd", "--numeric-owner", "--xattrs", "--xattrs-include=*"]
        commands.run([*unpack, f"--file={archive}", f"--directory={TARGET}"], _SECONDS)
        archive.unlink()
        stack.enter_context(_mounted(TARGET / "boot/efi", sources["/boot/efi"]))
        for folder in ("dev", "proc", "sys", "run"):
            stack.enter_context(_mounted(TARGET / folder, "--rbind", f"/{folder}"))
        (TARGET / "etc/fstab").write_text(fstab)
        identity.give(TARGET, given, mac)
        _make_bootable(given, disks)
    commands.run(["mdadm", "--stop", "--scan"])
