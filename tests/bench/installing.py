"""One server under QEMU from power-on to SSH, and what follows from its bytes for 288."""

import json
import subprocess
import sys
import time

from tests.lab.core import first_boot, lifecycle, wiring
from tests.lab.core.common import run
from tests.lab.drivers import install_driver
from tests.lab.drivers.driver import play
from tests.lab.services import image_mirror
from tests.support.helpers import design

from .measuring import report

NODES = 288


def _measure():
    """In the lab's network."""
    play("services", spec=first_boot.SPEC)
    with install_driver.blank_server():
        started = time.monotonic()
        install_driver.run("images")
        built = time.monotonic()
        install_driver.install()
        installed = time.monotonic()
        (cable,) = json.loads(run("ip", "-json", "-statistics", "link", "show", install_driver.CABLE))
    report("Build the installer and a CPU node's image, seconds", built - started)
    report("Install one server under QEMU, up to its first login, seconds", installed - built)
    sent = cable["stats64"]["tx"]["bytes"]
    report("  MB that the services host sends it", sent / 1e6)

    plan = design(gpu_nodes=NODES, bare_metal=True)
    gbps = next(link.gbps for link in plan.links if (link.a, link.a_port) == (plan.services_host, "mgmt0"))
    minutes = NODES * sent * 8 / (gbps * 1e9) / 60
    return report(f"  minutes to send that to {NODES} over the services host's {gbps:g} Gb/s", minutes, 30)


def installing():
    try:
        lifecycle.up()
        image_mirror.up()
        subprocess.run([sys.executable, "-m", "tests.lab", "first-boot"], check=True)
        yield not subprocess.run([*wiring.enter(), sys.executable, "-m", __name__], check=False).returncode
    finally:
        lifecycle.down()


if __name__ == "__main__":
    sys.exit(not _measure())
