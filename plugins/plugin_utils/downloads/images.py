"""The packages that every system has under the same names, for the servers' images and the installer."""

from __future__ import annotations

from ..operating_systems.loader import OperatingSystem

_BOOT = ("shim-signed", "grub-efi-amd64-signed")
OF_A_SERVER = (
    *("systemd-sysv", "libpam-systemd", "dbus", "udev", "kmod", "netbase", "iproute2", "logrotate", "less", "nano"),
    *("python3", "openssh-server", "sudo", "ca-certificates", "openssl"),
    *("initramfs-tools", "zstd", "mdadm", "e2fsprogs", "dosfstools", "fdisk"),
    *(*_BOOT, "grub-efi-amd64", "efibootmgr", "mokutil"),
)
OF_THE_INSTALLER = (
    *("busybox", "udev", "kmod", "python3", "zstd", "efibootmgr"),
    *("fai-setup-storage", "mdadm", "e2fsprogs", "dosfstools", "fdisk"),
    *("nvme-cli", "hdparm", "sg3-utils", *_BOOT),
)
NETWORK_GRUB = "/usr/lib/grub/x86_64-efi-signed/grubnetx64.efi.signed"
DISC_GRUB = "/usr/lib/grub/x86_64-efi-signed/gcdx64.efi.signed"


def build_tools(system: OperatingSystem) -> list[str]:
    """What the services host needs to build this system's images."""
    return [
        system["image"]["keyring_package"],
        "cpio",
        "dosfstools",
        "mmdebstrap",
        "mtools",
        "openssl",
        "xorriso",
        "zstd",
    ]
