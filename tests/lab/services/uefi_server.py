"""A server under QEMU with Secure Boot on, behind the Redfish emulator of sushy-tools.

It takes the place of one of the lab's nodes, and its drives are files in that node's folder. Simulated here are
only what sushy-tools lacks: the serial, and the database `db`.
"""

import subprocess
import sys
import uuid
from pathlib import Path

import flask
from sushy_tools.emulator import main as emulator
from sushy_tools.emulator.resources.systems import fakedriver

from ..core import first_boot, wiring
from ..core.common import LAB, address, ip_of, run
from ..core.guest import QEMU
from ..drivers.install_driver import CABLE

NAME = sys.argv[1]
FOLDER = LAB / NAME
SERIAL = f"SIM-{NAME}".upper()
UUID = str(uuid.uuid5(uuid.NAMESPACE_DNS, NAME))
SYSTEM = f"/redfish/v1/Systems/{UUID}"
DATABASES = f"{SYSTEM}/SecureBoot/SecureBootDatabases"
_FIRMWARE = "/usr/share/OVMF/OVMF_CODE_4M.ms.fd"


def _drives():
    for number, path in enumerate(sorted(FOLDER.glob("*.drive"))):
        serial = path.stem
        yield from ("-drive", f"file={path},id={serial},if=none,format=raw,cache=unsafe,discard=unmap")
        kind = "ide-hd,bus=ide.1" if serial.startswith("SATA") else f"nvme,addr={0x10 + int(serial[-1]):#x}"
        yield from ("-device", f"{kind},drive={serial},serial={serial},bootindex={3 + number}")


def _qemu(disc, from_network):
    argv = ["setpriv", "--pdeathsig=KILL", QEMU, "-accel", "tcg", "-machine", "q35,smm=on", "-m", "1536"]
    argv += ["-nodefaults", "-display", "none", "-monitor", "stdio", "-device", "virtio-rng-pci"]
    argv += ["-chardev", f"file,id=console,path={FOLDER}/console.log,append=on", "-serial", "chardev:console"]
    argv += ["-uuid", UUID, "-smbios", f"type=1,serial={SERIAL}"]
    argv += ["-global", "driver=cfi.pflash01,property=secure,value=on"]
    argv += ["-drive", f"if=pflash,format=raw,unit=0,readonly=on,file={_FIRMWARE}"]
    argv += ["-drive", f"if=pflash,format=raw,unit=1,file={FOLDER}/variables.fd"]
    argv += ["-fw_cfg", "name=opt/org.tianocore/IPv6PXESupport,string=n"]
    argv += ["-netdev", f"tap,id=cable,ifname={CABLE},script=no,downscript=no"]
    port = f"virtio-net-pci,netdev=cable,mac={first_boot.mac(NAME, 'mgmt0')},romfile=,addr=0x5"
    argv += ["-device", f"{port},bootindex=2" if from_network else port]
    if disc:
        argv += ["-drive", f"file={disc},id=disc,if=none,media=cdrom", "-device", "ide-cd,drive=disc,bootindex=1"]
    return [*argv, *_drives()]


class Qemu(fakedriver.FakeDriver):
    process = None

    def _runs(self):
        return Qemu.process is not None and Qemu.process.poll() is None

    def get_power_state(self, identity):
        return "On" if self._runs() else "Off"

    def set_power_state(self, identity, state):
        if state == "On" and not self._runs():
            _enrol_what_waits()
            source = self.get_boot_device(identity)
            argv = _qemu(self.get_boot_image(identity, "Cd")[0] if source == "Cd" else None, source == "Pxe")
            Qemu.process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0)
        elif state == "GracefulShutdown" and self._runs():
            Qemu.process.stdin.write(b"system_powerdown\n")
        elif state == "ForceOff" and self._runs():
            Qemu.process.kill()
            Qemu.process.wait()

    def get_secure_boot(self, identity):
        return True


@emulator.app.after_request
def _add_what_is_lacking(response):
    more = {SYSTEM: {"SerialNumber": SERIAL}, f"{SYSTEM}/SecureBoot": {"SecureBootDatabases": {"@odata.id": DATABASES}}}
    if flask.request.method == "GET" and flask.request.path in more:
        return flask.jsonify(response.get_json(force=True) | more[flask.request.path])
    return response


@emulator.app.get(DATABASES)
def _databases():
    return {"Members": [{"@odata.id": f"{DATABASES}/db"}]}


@emulator.app.get(f"{DATABASES}/db")
def _database():
    return {"Certificates": {"@odata.id": f"{DATABASES}/db/Certificates"}}


@emulator.app.route(f"{DATABASES}/db/Certificates", methods=["GET", "POST"])
def _certificates():
    """As some BMCs do, it lists none. A new one goes into the firmware's variables when the server next starts."""
    if flask.request.method == "GET":
        return {"Members": []}
    (FOLDER / "new.pem").write_text(flask.request.json["CertificateString"])
    return "", 204


def _enrol_what_waits():
    if (FOLDER / "new.pem").exists():
        variables = FOLDER / "variables.fd"
        tool = Path(sys.executable).with_name("virt-fw-vars")
        run(tool, "--input", variables, "--output", variables, "--add-db", UUID, FOLDER / "new.pem")
        (FOLDER / "new.pem").unlink()


def main():
    bridge = wiring.bridge_of(address(NAME, "mgmt0").gateway)
    subprocess.run(["ip", "link", "delete", CABLE], check=False)
    wiring.ip(None, f"tuntap add {CABLE} mode tap", f"link set {CABLE} up master {bridge}")
    fakedriver.FakeDriver = Qemu
    system = {"uuid": UUID, "name": NAME, "power_state": "Off", "nics": []}
    settings = {"FAKE_DRIVER": True, "FAKE_SYSTEMS": [system], "STATE_DIR": str(FOLDER / "sushy")}
    emulator.app.configure(extra_config={f"SUSHY_EMULATOR_{name}": value for name, value in settings.items()})
    certificate = (str(LAB / "bmc.crt"), str(LAB / "bmc.key"))
    emulator.app.run(ip_of(NAME, "bmc"), 443, ssl_context=certificate, threaded=False)


if __name__ == "__main__":
    main()
