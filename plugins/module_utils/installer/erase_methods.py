"""The ways in which drives erase themselves, the strongest first. The levels are those of NIST SP 800-88."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..core import commands
from ..core.errors import NodeError

PURGE = "purge"
CLEAR = "clear"
SECONDS = 48 * 3600  # Overwriting a large drive takes many hours.
_POLL_SECONDS = 2

# The Identify Controller structure of the NVMe base specification. nvme-cli's JSON differs between its releases.
_OACS, _FORMAT_BIT, _NAMESPACES_BIT = 256, 0b0010, 0b1000
_UNVMCAP = slice(296, 312)
_SANICAP = 328
_FNA, _CRYPTO_FORMAT_BIT = 524, 0b100
_SANITIZE = (("cryptographic erase", 0b001, 4), ("block erase", 0b010, 2), ("overwrite", 0b100, 3))  # With --sanact.
_SSTAT, _IN_PROGRESS, _SUCCEEDED = 2, 2, (1, 4)  # In the sanitize log.

_ATA = (
    ("cryptographic erase", "CRYPTO_SCRAMBLE_EXT", "--sanitize-crypto-scramble"),
    ("block erase", "BLOCK_ERASE_EXT", "--sanitize-block-erase"),
)
_SCSI = (("cryptographic erase", 3, "--crypto"), ("block erase", 2, "--block"))  # With SANITIZE's service action.


class Method(NamedTuple):
    name: str
    level: str
    run: Callable[[], object]


def _nvme_page(command: str, controller: Path) -> bytes:
    done = commands.raw(["nvme", command, str(controller), "--output-format=binary"])
    if done.returncode:
        raise NodeError(f"`nvme {command} {controller}` failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def _await(is_running: Callable[[], bool]) -> None:
    deadline = time.monotonic() + SECONDS
    while is_running():
        if time.monotonic() > deadline:
            raise NodeError("its erasure does not end")
        time.sleep(_POLL_SECONDS)


def _nvme_sanitize(controller: Path, action: int) -> None:
    def status() -> int:
        return _nvme_page("sanitize-log", controller)[_SSTAT] & 0b111

    _await(lambda: status() == _IN_PROGRESS)  # One that a power cut has interrupted goes on by itself.
    commands.run(["nvme", "sanitize", str(controller), f"--sanact={action}", "--owpass=1"])  # 0 would be 16 passes.
    _await(lambda: status() == _IN_PROGRESS)
    if status() not in _SUCCEEDED:
        raise NodeError(f"its sanitize log has the status {status()}")


def _nvme_format(namespaces: Sequence[Path], setting: int) -> None:
    for namespace in namespaces:
        commands.run(["nvme", "format", str(namespace), f"--ses={setting}", "--force", "--timeout=7200000"], SECONDS)


def _zeros(devices: Sequence[Path]) -> None:
    for device in devices:
        commands.run(["blkdiscard", "--force", "--zeroout", str(device)], SECONDS)


def _overwriting(devices: Sequence[Path]) -> Method:
    return Method("overwrite with zeros", CLEAR, partial(_zeros, devices))


def _has_hidden_space(controller: Path, identity: bytes, namespaces: Sequence[Path]) -> bool:
    """Space in no namespace, or in one that is detached and so has no block device."""
    if any(identity[_UNVMCAP]) or not namespaces:
        return True
    if not identity[_OACS] & _NAMESPACES_BIT:
        return False
    listed = commands.run(["nvme", "list-ns", str(controller), "--all"])
    return len(re.findall(r"^\[ *\d+\]:", listed, re.MULTILINE)) > len(namespaces)


def of_nvme(controller: Path, namespaces: Sequence[Path]) -> Iterator[Method]:
    """Only a sanitize reaches hidden space, so a drive that has some has no other method."""
    identity = _nvme_page("id-ctrl", controller)
    for name, bit, action in _SANITIZE:
        if identity[_SANICAP] & bit:
            yield Method(f"NVMe sanitize, {name}", PURGE, partial(_nvme_sanitize, controller, action))
    if _has_hidden_space(controller, identity, namespaces):
        return
    if identity[_OACS] & _FORMAT_BIT:
        if identity[_FNA] & _CRYPTO_FORMAT_BIT:
            yield Method("NVMe format, cryptographic erase", PURGE, partial(_nvme_format, namespaces, 2))
        # A drive may do no more for this than forget where its data are.
        yield Method("NVMe format, user data erase", CLEAR, partial(_nvme_format, namespaces, 1))
    yield _overwriting(namespaces)


def _ata_sanitize(device: Path, option: str) -> None:
    def status() -> str:
        return commands.run(["hdparm", "--sanitize-status", str(device)])

    commands.run(["hdparm", "--yes-i-know-what-i-am-doing", option, str(device)])
    _await(lambda: "SD2" in status())
    if "Completed Without Error" not in status():
        raise NodeError("it does not report its sanitize as completed")


def of_sata_or_sas(device: Path) -> Iterator[Method]:
    features = commands.run_unchecked(["hdparm", "-I", str(device)]).stdout
    for name, feature, option in _ATA:
        if re.search(rf"\*\s+{feature} command", features):
            yield Method(f"ATA sanitize, {name}", PURGE, partial(_ata_sanitize, device, option))
    for name, action, option in _SCSI:
        answer = commands.run_unchecked(["sg_opcodes", f"--opcode=0x48,{action}", str(device)]).stdout
        if "Command is supported" in answer:
            argv = ["sg_sanitize", "--quick", option, str(device)]
            yield Method(f"SCSI sanitize, {name}", PURGE, partial(commands.run, argv, SECONDS))
    yield _overwriting([device])
