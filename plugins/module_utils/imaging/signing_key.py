"""The cluster's key for kernel modules. It never leaves the services host."""

from __future__ import annotations

import fcntl
import ssl
from pathlib import Path

from ..core import commands, node_state

KEY = "key.pem"
CERTIFICATE = "certificate.der"
SUBJECT = "Railyard module signing"
_DAYS = 7300


def folder() -> Path:
    return node_state.HOME / "module-signing"


def certificate() -> str | None:
    """As PEM, or None if there is no key yet."""
    path = folder() / CERTIFICATE
    return ssl.DER_cert_to_PEM_cert(path.read_bytes()) if path.exists() else None


def ensure() -> str:
    """Makes the key unless there is one, and returns its certificate."""
    node_state.HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder().mkdir(mode=0o700, exist_ok=True)
    with open(folder() / "lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not certificate():
            staged = folder() / "staged"
            argv = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", str(_DAYS)]
            argv += ["-subj", f"/CN={SUBJECT}", "-addext", "basicConstraints=critical,CA:FALSE"]
            argv += ["-addext", "extendedKeyUsage=codeSigning"]
            commands.run([*argv, "-keyout", str(folder() / KEY), "-outform", "DER", "-out", str(staged)])
            staged.rename(folder() / CERTIFICATE)
    return str(certificate())
