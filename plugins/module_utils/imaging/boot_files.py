"""Builds the installer: a small system that runs from memory, behind the signed shim, GRUB and kernel."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import TypedDict

from ..core import commands, files
from . import bootstrap, store
from .bootstrap import Distribution

# All that it takes to reach a network, a disk and a keyboard. The modules that these need are kept too.
_MODULES = (
    *("drivers/net/ethernet", "drivers/net/phy", "drivers/net/virtio_net", "drivers/virtio", "drivers/block/virtio"),
    *("drivers/nvme/host/nvme.", "drivers/ata", "drivers/scsi", "drivers/md/raid1.", "drivers/pci"),
    *("drivers/usb/host", "drivers/hid/usbhid", "drivers/hid/hid-generic"),
    *(
        "fs/ext4",
        "fs/fat",
        "fs/efivarfs",
        "fs/nls/nls_cp437",
        "fs/nls/nls_ascii",
        "fs/nls/nls_iso8859-1",
        "crypto/crc32",
    ),
)
_UNUSED = (
    *(
        "boot",
        "var/cache",
        "var/lib/apt",
        "var/lib/dpkg",
        "var/log",
        "usr/lib/udev/hwdb.d",
        "usr/lib/shim",
        "usr/lib/grub",
    ),
    *("usr/share/doc", "usr/share/man", "usr/share/locale", "usr/share/info", "usr/share/zoneinfo", "usr/share/grub"),
    "usr/lib/x86_64-linux-gnu/gconv",
)
_DISC_MIB = 16


class Recipe(TypedDict):
    distribution: Distribution
    shim: str  # These three are paths in the distribution's packages.
    network_grub: str
    disc_grub: str
    init: str  # The script that the kernel starts.
    kernel_line: str


def _keep_needed_drivers(root: Path) -> None:
    (folder,) = root.glob("usr/lib/modules/*")
    needed = set()
    for line in (folder / "modules.dep").read_text().splitlines():
        if line.removeprefix("kernel/").startswith(_MODULES):
            needed.update(line.replace(":", " ").split())
    for module in list(folder.rglob("*.ko*")):
        if str(module.relative_to(folder)) not in needed:
            module.unlink()
    inside = ["chroot", str(root)]
    commands.run([*inside, "depmod", folder.name], bootstrap.SECONDS)

    firmware = root / "usr/lib/firmware"
    if firmware.exists():
        modules = [f"/usr/lib/modules/{folder.name}/{name}" for name in needed if "/mlxsw/" not in name]
        names = commands.run([*inside, "modinfo", "--field=firmware", *modules], bootstrap.SECONDS).split()
        kept = {path for name in names for path in firmware.glob(f"{name}*")}
        kept |= {path.resolve() for path in kept}
        for path in list(firmware.rglob("*")):
            if not path.is_dir() and path not in kept:
                path.unlink()


def _make_disc(recipe: Recipe, root: Path, work: Path, folder: Path) -> None:
    """A CD for a BMC's virtual drive. GRUB for discs finds its own by the file .disk/info."""
    disc = work / "disc"
    for name in (".disk", "boot/grub"):
        (disc / name).mkdir(parents=True)
    (disc / ".disk/info").write_text("Railyard installer\n")
    (disc / "boot/grub/grub.cfg").write_text(store.boot_script("", recipe["kernel_line"]))
    for name in (store.KERNEL, store.INITRAMFS):
        shutil.copy(folder / name, disc / name)
    partition = str(disc / "efi.img")
    commands.run(["mkfs.fat", "-C", partition, str(_DISC_MIB * 1024)])
    commands.run(["mmd", "-i", partition, "::EFI", "::EFI/BOOT"])
    for source, name in ((recipe["shim"], "BOOTX64.EFI"), (recipe["disc_grub"], store.GRUB)):
        commands.run(["mcopy", "-i", partition, f"{root}{source}", f"::EFI/BOOT/{name}"])
    argv = ["xorriso", "-as", "mkisofs", "-R", "-V", "RAILYARD", "-e", "efi.img", "-no-emul-boot"]
    commands.run([*argv, "-o", str(folder / store.DISC), str(disc)], bootstrap.SECONDS)


def build(recipe: Recipe, folder: Path) -> store.Built:
    # The kernel's package would spend a minute on an initramfs that nothing uses.
    divert = "dpkg-divert --local --no-rename --divert /etc/kernel/unused --add /etc/kernel/postinst.d/initramfs-tools"
    with bootstrap.work_folder() as work:
        root = bootstrap.bootstrap(recipe["distribution"], work, [f'--essential-hook=chroot "$1" {divert}'])
        packages = bootstrap.packages(root)
        (kernel,) = root.glob("boot/vmlinuz-*")
        shutil.copy(kernel, folder / store.KERNEL)
        shutil.copy(f"{root}{recipe['shim']}", folder / store.SHIM)
        shutil.copy(f"{root}{recipe['network_grub']}", folder / store.GRUB)
        loaders = work / "loaders"
        for name in (recipe["shim"], recipe["disc_grub"]):
            Path(f"{loaders}{name}").parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(f"{root}{name}", f"{loaders}{name}")

        _keep_needed_drivers(root)
        for name in _UNUSED:
            shutil.rmtree(root / name, ignore_errors=True)
        for rules in root.glob("usr/lib/udev/rules.d/64-md-raid-assembly.rules"):  # A disk must stay as it is found.
            rules.unlink()
        files.write(root / "init", recipe["init"], mode=0o755)
        pack = 'find . | cpio --quiet --create --format=newc | zstd -T0 -9 -o "$0"'
        shell = ["env", f"--chdir={root}", "bash", "-o", "pipefail", "-c", pack, str(folder / store.INITRAMFS)]
        commands.run(shell, bootstrap.SECONDS)
        _make_disc(recipe, loaders, work, folder)
    return store.Built(
        checksum_of=store.INITRAMFS,
        packages=packages,
        signed_modules=[],
        grub_options=[],
        kernel_line=recipe["kernel_line"],
    )
