"""What the lifecycle scenario does, in the lab of inventories/lab/repair.yml."""

import json
import re
import shutil
import subprocess
import sysconfig
from contextlib import contextmanager
from pathlib import Path

from plugins.plugin_utils.design import build

from ..core import first_boot, lifecycle, processes
from ..core.common import LAB, ROOT, ip_of, routers, write
from ..services import internet, mirror
from .driver import eventually, on, play
from .health_driver import SERVICES, history, is_seen
from .slurm_driver import GPU, OTHER, PRIMARY, as_user

SPEC = LAB / "lifecycle.yml"
LEAF = "lab-fe-leaf001"
# It sends from the outside host's own address, at a fixed rate and for a fixed time.
_FLOOD = """
import socket, sys, time
out = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
out.bind((sys.argv[1], 0))
start = time.monotonic()
for number in range(5000 * 90):
    out.sendto(bytes(100), (sys.argv[2], 9))
    if number % 50 == 0:
        time.sleep(max(0, start + number / 5000 - time.monotonic()))
"""
_DATASET_SERVER = """
import socket, time
link, _ = socket.create_server(("", 8090)).accept()
for _ in range(2000):
    link.sendall(bytes(100_000))
    time.sleep(0.01)
"""
_DOWNLOAD = """
import socket, sys, time
start, link = time.monotonic(), socket.create_connection((sys.argv[1], 8090), 20)
size = sum(map(len, iter(lambda: link.recv(1 << 20), b"")))
print(size, size * 8e-6 / (time.monotonic() - start))
"""


def prepare(spec=SPEC):
    """Adds the internet with its backup server, and makes room for a real services host."""
    internet.up()
    internet.start_offsite()
    first_boot.prepare()
    lifecycle.list_reporting_devices(build.design(spec.read_bytes()))
    cached = ("debian", "debian-security", "cuda", "doca", "toolkit", "slurm")  # The last is the lab's own.
    mirrors = [{"name": name, "url": f"http://127.0.0.1:8080/{name}"} for name in cached]
    write(LAB / f"host_vars/{SERVICES}.yml", json.dumps({"services_mirrors": mirrors}))
    for router in routers():  # A sampling rate that gets lost on the way would then hide the flood.
        write(LAB / f"host_vars/{router.name}.yml", json.dumps({"edge_flow_sampling": 10}))


def run(playbook, *options, **keywords):
    return play(playbook, *options, spec=SPEC, **keywords)


def alerts(name, **labels):
    matchers = "".join(f',{label}="{value}"' for label, value in labels.items())
    return is_seen(f'ALERTS{{alertname="{name}",alertstate="firing"{matchers}}}')


def told(node, words):
    """The node's events that have these words, once there are any."""

    def recorded():
        found = [event for event in history(node=node) if words in str(event)]
        assert found
        return found

    return eventually(recorded)


class Training:
    """A job on one node that starts one step after the other, and ends when one fails."""

    def __init__(self, login=PRIMARY):
        self.login = login
        script = "while srun true; do echo step; sleep 2; done"
        options = f"--parsable --nodelist={GPU} --gres=gpu:8 --output=/tmp/training.out"
        self.number = as_user(f"sbatch {options} --wrap '{script}'", login)

    def steps(self):
        return int(on(GPU, "grep -c step$ /tmp/training.out"))

    def is_running(self):
        shown = as_user(f"scontrol show job {self.number}", self.login)
        assert "JobState=RUNNING" in shown and "Restarts=0" in shown, shown

    def goes_on(self):
        before = self.steps()

        def has_taken_a_step():
            assert self.steps() > before

        self.is_running()
        eventually(has_taken_a_step, 60)

    def end(self):
        as_user(f"scancel {self.number}", self.login)


def issue_updates(suffix, *patterns):
    """The services host's cache would keep the former package lists for some minutes."""
    mirror.issue_security_updates(suffix, *patterns)
    on(SERVICES, "find /var/cache/railyard-mirror -type f -delete")


def version(name, package):
    return on(name, f"dpkg-query --show --showformat='${{Version}}' {package}")


def main_pids(name, *units):
    return dict(zip(units, on(name, f"systemctl show --value -p MainPID {' '.join(units)}").split(), strict=True))


@contextmanager
def pinging(source=GPU, target=OTHER):
    """Traffic over the frontend. Yields a list that gets the count of lost packets."""
    unit = "--quiet --collect --unit=traffic -p KillSignal=INT -p StandardOutput=truncate:/run/traffic"
    on(source, f"systemd-run {unit} ping -q -i 0.05 -w 1200 -I {ip_of(source, 'lo')} {ip_of(target, 'lo')}")
    lost = []
    try:
        yield lost
    finally:
        summary = on(source, "systemctl stop traffic; cat /run/traffic")
    sent, received = map(int, re.search(r"(\d+) packets transmitted, (\d+) received", summary).groups())
    assert sent > 100
    lost.append(sent - received)


@contextmanager
def flood(source, target):
    on("outside", f"systemd-run --quiet --collect --unit=flood python3 -c '{_FLOOD}' {source} {target}")
    try:
        yield
    finally:
        on("outside", "systemctl stop flood || true")


def download(node, server):
    """200 MB from the outside host. Returns their rate in Mb/s."""
    on("outside", f"systemd-run --quiet --collect --unit=dataset python3 -c '{_DATASET_SERVER}'; sleep 1")
    size, rate = on(node, f"python3 -c '{_DOWNLOAD}' {server}").split()
    assert int(size) == 200_000_000
    return float(rate)


def destroy_services_host():
    processes.end(SERVICES)
    shutil.rmtree(LAB / SERVICES)


def bring_blank_services_host():
    lifecycle.start(SERVICES, {})
    lifecycle.wait_for(SERVICES)
    first_boot.give_origin()


def copy_controller_to_services_host(spec=SPEC):
    """Returns the command that runs a playbook there. Ansible itself is the repair service's."""
    write(LAB / "take_over.yml", "railyard_take_over: true")  # The tests' own controller keeps its connections open.
    packages = Path(sysconfig.get_path("purelib"))
    checkout = (
        "plugins",
        "roles",
        "playbooks",
        "meta",
        "galaxy.yml",
        "ansible.cfg",
        "inventories",
        ".build/collections",
    )
    paths = [*(ROOT / name for name in checkout), LAB / "group_vars", *filter(Path.is_file, LAB.iterdir())]
    paths += [packages / name for name in ("pyrage", "openpyxl", "et_xmlfile")]
    archive = subprocess.run(["tar", "-cP", "--exclude=*.log", *paths], capture_output=True, check=True).stdout
    subprocess.run([*lifecycle.ssh(SERVICES), "sudo tar -xP"], input=archive, check=True)
    settings = f"PYTHONPATH=/var/lib/railyard-repair/workspace/lib:{packages} ANSIBLE_CONFIG={ROOT}/ansible.cfg"
    settings += f" ANSIBLE_COLLECTIONS_PATH={ROOT}/.build/collections LC_ALL=C.UTF-8"
    return f"cd {LAB}; {settings} python3 -m ansible.cli.playbook -i {spec} -e @take_over.yml </dev/null"
