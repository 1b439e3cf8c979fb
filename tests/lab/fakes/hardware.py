"""One server's simulated cards: their firmware, and the sysfs that the kernel and udev would make of them at boot.

The node sees this folder as /var/lib/simulated, and its `bus` as /sys/bus/pci.
"""

import json
import shutil
import struct
from pathlib import PurePosixPath
from typing import NamedTuple

from ..core.common import INVENTORY, LAB, design, write
from . import mstflint, udev

INSIDE = PurePosixPath("/var/lib/simulated")
FSTAB = f"{INSIDE}/bus /sys/bus/pci none bind 0 0\n"
FAULTS = {
    "missing-gpu": "the last GPU is gone from the PCI bus",
    "off-the-bus": "the last GPU is gone from the PCI bus until the next boot",
    "needs-reset": "GPU 2 asks for a reset, which mends it",
    "power-brake": "a power brake slows the GPUs",
    "stalled": "the GPUs are busy",
    "missing-rail": "from the next boot on, the GPU and the NIC of rail 3 are gone from the PCI bus",
    "unreadable-gpu": "the last GPU is on the bus, but not in nvidia-smi",
    "nvlink-down": "one NVLink is inactive",
    "fabric-stuck": "the GPUs never register with the fabric",
    "slow-rail": "rail3p1 carries a third of its rate",
    "wrong-values": "an all-reduce computes wrong values",
    "hang": "an all-reduce never ends",
    "corruption": "GPU 5 gives other answers than the rest",
    "ecc": "GPU 2 has a double-bit error",
    "worn-drive": "the first drive has used 85% of its life",
    "hang-nvidia-smi": "nvidia-smi never answers",
    "swapped-gpu": "GPU 4 is another one",
    "restricted": "the BlueField's Arm side restricts the host",
    **{f"fail-{tool}": f"{tool} fails" for tool in ("mlxconfig", "mlnx_qos", "nvidia-smi", "nv-fabricmanager")},
}
NVSWITCH_CARD = "0000:05:00"


class Rail(NamedTuple):
    gpu: str
    nic: str


class Build(NamedTuple):
    """What a server is delivered with. It is stated here, since preflight checks it against the catalogue."""

    frontend_nic: str
    drives: int = 0
    frontend: str = "0000:c8:00.0"
    rail_buses: tuple[int, ...] = ()  # Of the NICs, in each of the PCI domains.
    domains: tuple[str, ...] = ("0000", "0001")
    has_link_type: bool = False  # Its ConnectX-7 is of the kind that can also do InfiniBand.


BUILDS = {
    "gpu": Build("bluefield-3", drives=3, rail_buses=(0x23, 0x43, 0x63, 0xA3)),
    "cpu": Build("bluefield-3"),
    "control": Build("connectx-7"),
    "storage": Build("connectx-7", drives=48),
}
# The GPU server of a lab whose spec states PCI addresses.
OTHER_MAKER = Build("bluefield-3", drives=3, frontend="0001:a1:00.0", rail_buses=(0x13, 0x33, 0x63, 0x73))
# Release 0.1.0 looks for each card at one address, and sets the link type of every one.
FOR_UPGRADE = {
    "gpu": Build("bluefield-3", 3, "0000:53:00.0", (0x17, 0x39, 0x5F, 0x70, 0x97, 0xB9, 0xDC, 0xED), domains=("0000",)),
    "cpu": Build("bluefield-3", frontend="0000:41:00.0"),
    "control": Build("connectx-7", frontend="0000:41:00.0", has_link_type=True),
}
_IDS = {"connectx-7": 0x1021, "connectx-8": 0x1023, "bluefield-3": 0xA2DC}
_ETHERNET_ONLY = {"SRIOV_EN": 0, "NUM_OF_VFS": 0, "ATS_ENABLED": 1, "NUM_OF_PF": 2}
_PORT = _ETHERNET_ONLY | {"LINK_TYPE_P1": 2, "LINK_TYPE_P2": 2}
_SPECTRUM_X = (
    *("ROCE_ADAPTIVE_ROUTING_EN", "USER_PROGRAMMABLE_CC", "TX_SCHEDULER_LOCALITY_MODE", "ROCE_CC_STEERING_EXT"),
    *("ROCE_RTT_RESP_DSCP_P1", "ROCE_RTT_RESP_DSCP_MODE_P1", "MULTIPATH_DSCP"),
)
_FACTORY = {
    "connectx-7": _ETHERNET_ONLY,
    "bluefield-3": _PORT | {"INTERNAL_CPU_MODEL": 1, "INTERNAL_CPU_OFFLOAD_ENGINE": 0},
    "connectx-8": _PORT
    | {"NUM_OF_PF": 1, "LINK_TYPE_P1": 1, "LINK_TYPE_P2": 1, "NUM_OF_PLANES_P1": 4, "LAG_RESOURCE_ALLOCATION": 0}
    | dict.fromkeys(_SPECTRUM_X, 0)
    | {f"MODULE_SPLIT_M0[{lane}]": 0 for lane in range(16)},
}
_DRIVE_SECTORS = 7501476528  # 3.84 TB


def _build_of(role):
    if INVENTORY.stem == "upgrade":
        return FOR_UPGRADE[role]
    if role == "gpu" and design().spec.server("gpu").frontend_pci:
        return OTHER_MAKER
    return BUILDS[role]


class Hardware:
    def __init__(self, node):
        self.name = node.name
        self.folder = LAB / node.name / "hardware"
        self.disk = LAB / node.name / "upper"
        self.build = _build_of(node.role)
        self.frontend = self.build.frontend
        self.rails = [
            Rail(gpu=f"{domain}:{bus + 3:02x}:00.0", nic=f"{domain}:{bus:02x}:00.0")
            for domain in self.build.domains
            for bus in self.build.rail_buses
        ]
        self.cards = {self.frontend: self.build.frontend_nic} | {rail.nic: "connectx-8" for rail in self.rails}

    def address(self, function):
        """Where the function is that the design names by its address or its place."""
        slots = {"front-nic.0": self.frontend}
        for number, rail in enumerate(self.rails):
            slots |= {f"rail{number}-gpu.0": rail.gpu, f"rail{number}-nic.0": rail.nic}
        return slots.get(f"{function[:-1]}0", function)[:-1] + function[-1]

    def manufacture(self):
        own = {f"{NVSWITCH_CARD}.0": "connectx-7"} if self.rails else {}
        for pci, model in (self.cards | own).items():
            settings = _FACTORY[model] | ({"LINK_TYPE_P1": 1, "LINK_TYPE_P2": 1} if pci in own else {})
            if self.build.has_link_type:
                settings |= _PORT
            state = {"model": model, "default": settings, "current": settings, "next": settings}
            write(self.folder / f"firmware/{pci}.json", json.dumps(state))
        for part, database in mstflint.databases().items():
            write(self.folder / f"mstflint/{part}.json", json.dumps(database))
        write(self.folder / "faults.json", "[]")
        (self.folder / "bus/devices").mkdir(parents=True)

    def firmware(self, pci):
        return json.loads((self.folder / f"firmware/{pci}.json").read_text())

    def set_faults(self, faults):
        write(self.folder / "faults.json", json.dumps(list(faults)))
        if self.rails:
            last, aside = self.folder / "bus/devices" / self.rails[-1].gpu, self.folder / "off-the-bus"
            source, target = (last, aside) if {"missing-gpu", "off-the-bus"} & set(faults) else (aside, last)
            if source.is_symlink():
                source.rename(target)

    def boot(self, *, cold):
        """Lay out sysfs afresh. Returns the name of each Ethernet port by its PCI address."""
        if cold:  # A warm reboot leaves firmware settings pending.
            for pci in self.cards:
                state = self.firmware(pci)
                write(self.folder / f"firmware/{pci}.json", json.dumps(state | {"current": state["next"]}))
        for volatile in ("bus/devices", "devices", "ports", "module"):
            shutil.rmtree(self.folder / volatile, ignore_errors=True)
            (self.folder / volatile).mkdir()
        (self.folder / "off-the-bus").unlink(missing_ok=True)
        self._load_driver()
        faults = json.loads((self.folder / "faults.json").read_text())
        faults = [fault for fault in faults if fault not in ("off-the-bus", "needs-reset")]
        ethernet = self._card(self.frontend, ())
        for number, rail in enumerate(self.rails):
            if number == 3 and "missing-rail" in faults:
                continue
            domain, bus = rail.nic[:4], int(rail.nic[5:7], 16)
            shared = tuple(f"{domain}:{bus - up:02x}:00.0" for up in (3, 2))
            ethernet |= self._card(rail.nic, (*shared, f"{domain}:{bus - 1:02x}:00.0"))
            gpu = self._function(rail.gpu, (*shared, f"{domain}:{bus - 1:02x}:02.0"), 0x10DE, 0x3182, 0x030200)
            (gpu / "driver").mkdir()
            (gpu / "driver/module").symlink_to(INSIDE / "module")
        for function in range(4 if self.rails else 0):
            own = self._function(f"{NVSWITCH_CARD}.{function}", (), 0x15B3, 0x1021, 0x020700)
            write(own / "vpd", b"\x82\x08\x00SW_MNG\xff\x78" if function > 1 else b"\x78")
        for drive in range(self.build.drives):
            controller = self._function(f"0000:{0x80 + drive:02x}:00.0", (), 0x144D, 0xA826, 0x010802)
            write(controller / f"nvme/nvme{drive}/nvme{drive}n1/size", f"{_DRIVE_SECTORS}\n")
            write(controller / f"nvme/nvme{drive}/serial", f"SIM-{self.name}-{drive}\n")
        self.set_faults(faults)
        rules = udev.Rules(self.name, list(ethernet))
        return {address: self._port(address, folder, rules) for address, folder in ethernet.items()}

    def _on_disk(self, pattern):
        return "".join(path.read_text() for path in sorted(self.disk.glob(pattern)) if path.is_file())

    def _load_driver(self):
        version = self._on_disk("usr/lib/simulated/versions/kernel-module")
        if version and "blacklist nouveau" in self._on_disk("boot/initrd.img"):
            write(self.folder / "module/version", f"{version}\n")
            write(self.folder / "module/taint", "OE\n")
            for module in self._on_disk("etc/modules-load.d/*.conf").split():
                if module in ("nvidia_uvm", "nvidia_peermem"):
                    write(self.folder / "module/holders" / module, "")

    def _card(self, pci, bridges):
        """Returns the folder of each function that is an Ethernet port, by its address."""
        model, current = self.cards[pci], self.firmware(pci)["current"]
        lanes = [current.get(f"MODULE_SPLIT_M0[{lane}]") for lane in range(16)]
        split = model != "connectx-8" or (lanes == [1] * 4 + [2] * 4 + [255] * 8 and not current["NUM_OF_PLANES_P1"])
        ports = {}
        for number in range(current["NUM_OF_PF"]):
            address = f"{pci[:-1]}{number}"
            is_ethernet = current.get(f"LINK_TYPE_P{number + 1}", 2) == 2
            folder = self._function(address, bridges, 0x15B3, _IDS[model], 0x020000 if is_ethernet else 0x020700)
            write(folder / "vpd", _product_data(PN=model, SN=f"SIM-{self.name}-{pci[3]}{pci[5:7]}"))
            write(folder / "sriov_numvfs", "0\n")
            if split and is_ethernet:
                ports[address] = folder
        return ports

    def _port(self, address, folder, rules):
        """Give a function its network and RDMA devices. Returns the name of the first."""
        domain, bus, number = int(address[:4], 16), int(address[5:7], 16), address[-1]
        name = rules.name("net", address, f"en{f'P{domain}' if domain else ''}p{bus}s0f{number}")
        rdma = folder / "infiniband" / rules.name("infiniband", address, f"mlx5_{domain}{bus}{number}")
        (folder / "net" / name).mkdir(parents=True)
        self._rdma_port(rdma, name)
        if self._on_disk("usr/lib/simulated/versions/ofed"):  # The in-box driver has none of these.
            write(rdma / "tc/1/traffic_class", "")
            write(folder / f"net/{name}/ecn/roce_np/cnp_dscp", "0\n")
            for side in ("np", "rp"):
                for priority in range(8):
                    write(folder / f"net/{name}/ecn/roce_{side}/enable/{priority}", "0\n")
        return name

    def _rdma_port(self, folder, name):
        files = {"fw_ver": "40.46.5500", "node_guid": f"{self.name}:{name}", "ports/1/state": "4: ACTIVE"}
        files |= {f"ports/1/counters/{counter}": 0 for counter in ("link_downed", "symbol_error", "port_xmit_data")}
        files |= {f"ports/1/hw_counters/{counter}": 0 for counter in ("np_cnp_sent", "local_ack_timeout_err")}
        if planned := design().interfaces[self.name].get(name):
            for index, kind in ((2, "IB/RoCE v1"), (3, "RoCE v2")):
                files[f"ports/1/gids/{index}"] = f"::ffff:{planned.bare}"
                files[f"ports/1/gid_attrs/types/{index}"] = kind
        for path, value in files.items():
            write(folder / path, f"{value}\n")

    def _function(self, address, bridges, vendor, device, kind):
        if bridges:
            self._function(bridges[-1], bridges[:-1], 0x15B3, 0x197C, 0x060400)
        path = PurePosixPath("devices", f"pci{(*bridges, address)[0][:7]}", *bridges, address)
        link = self.folder / "bus/devices" / address
        if not link.is_symlink():
            link.symlink_to(INSIDE / path)
            for name, value in (("vendor", f"{vendor:#06x}"), ("device", f"{device:#06x}"), ("class", f"{kind:#08x}")):
                write(self.folder / path / name, f"{value}\n")
            write(self.folder / path / "config", _config_space(vendor, device, kind))
        return self.folder / path


def _product_data(**keywords):
    fields = b"".join(name.encode() + bytes([len(text)]) + text.encode() for name, text in keywords.items())
    return b"\x82\x09\x00simulated\x90" + struct.pack("<H", len(fields)) + fields + b"\x78"


def _config_space(vendor, device, kind):
    """Enough for the real lspci and setpci: a PCI Express capability, and on a bridge ACS, switched on."""
    space = bytearray(4096)
    struct.pack_into("<HHHHI", space, 0, vendor, device, 0, 0x10, kind << 8)
    space[0x34], space[0x40] = 0x40, 0x10
    if kind == 0x060400:
        space[0x0E] = 1
        struct.pack_into("<IHH", space, 0x100, 0x0001000D, 0x005F, 0x001D)
    return bytes(space)
