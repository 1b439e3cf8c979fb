"""Makes an unpacked image one particular server, and lets the admins in. `site` does all the rest."""

from __future__ import annotations

import json
import shlex
import uuid
from pathlib import Path

from ..core import commands
from .job import IMAGE_FORMAT, IMAGE_RECORD, Job

_KEY_FILES = "AuthorizedKeysFile .ssh/authorized_keys /etc/ssh/authorized_keys/%u\n"


def files(given: Job, mac: str) -> dict[str, str]:
    server = given["server"]
    site = given["site"]
    port = f"[Match]\nPermanentMACAddress={mac}\n"
    route = f"[Route]\nDestination={site['management_pool']}\nGateway={server['gateway']}\n"
    image = {"format": IMAGE_FORMAT, "id": given["image"]["id"], "sha256": given["image"]["sha256"]}
    options = shlex.quote(" ".join(site["kernel_options"]))
    return {
        str(IMAGE_RECORD.relative_to("/")): f"{json.dumps(image)}\n",
        "etc/hostname": f"{server['name']}\n",
        "etc/hosts": f"127.0.0.1 localhost\n127.0.1.1 {server['name']}\n",
        "etc/machine-id": f"{uuid.uuid4().hex}\n",
        "etc/nvme/hostid": f"{uuid.uuid4()}\n",
        "etc/nvme/hostnqn": f"nqn.2014-08.org.nvmexpress:uuid:{uuid.uuid4()}\n",
        "etc/default/grub.d/50-installer.cfg": f"GRUB_CMDLINE_LINUX={options}\n",
        "etc/systemd/network/04-mgmt0.link": f"{port}[Link]\nName=mgmt0\n",
        "etc/systemd/network/04-mgmt0.network": f"{port}[Network]\nAddress={server['address']}\n{route}",
        "etc/ssh/sshd_config.d/10-railyard.conf": _KEY_FILES,
        "etc/sudoers.d/railyard": "".join(f"{each['name']} ALL=(ALL:ALL) NOPASSWD: ALL\n" for each in site["admins"]),
        **{f"etc/ssh/authorized_keys/{each['name']}": "\n".join([*each["keys"], ""]) for each in site["admins"]},
    }


def give(root: Path, given: Job, mac: str) -> None:
    for name, text in files(given, mac).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    (root / "etc/sudoers.d/railyard").chmod(0o440)
    inside = ["chroot", str(root)]
    commands.run([*inside, "ssh-keygen", "-A"], 600)
    present = {line.partition(":")[0] for line in (root / "etc/passwd").read_text().splitlines()}
    for admin in given["site"]["admins"]:
        if admin["name"] not in present:
            account = ["--system", "--create-home", "--shell=/bin/bash", "--password=*", admin["name"]]
            commands.run([*inside, "useradd", *account])
