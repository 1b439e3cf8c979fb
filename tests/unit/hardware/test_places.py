"""Finding cards in the PCI tree, and finding them again."""

import json
import random
import shutil
from dataclasses import replace
from functools import cache

import pytest

from plugins.module_utils.config.converge import Convergence
from plugins.module_utils.config.managed_files import DesiredFile
from plugins.module_utils.core.errors import NodeError
from plugins.module_utils.core.node_state import NodeState
from plugins.module_utils.hardware import card_references, gpu_health, pci, places, rdma
from plugins.module_utils.inspection import card_search, discovery
from plugins.module_utils.inspection.card_search import Wanted
from plugins.module_utils.inspection.preflight import card_faults
from plugins.module_utils.operations import drift
from plugins.module_utils.system.systemd import Effect
from plugins.plugin_utils.catalogue.platforms import PLATFORMS
from plugins.plugin_utils.change import impact
from plugins.plugin_utils.rendering import role as roles
from plugins.plugin_utils.reports.as_built import differences
from plugins.plugin_utils.variables.groups import group_variables
from tests.support.helpers import design, files_of

KINDS = {
    "b300": ("10de:3182", "030200"),
    "b200": ("10de:2901", "030200"),
    "rtx-pro-6000": ("10de:2bb5", "030200"),
    "connectx-7": ("15b3:1021", "020000"),
    "connectx-8": ("15b3:1023", "020000"),
    "bluefield-3": ("15b3:a2dc", "020000"),
    "virtual": ("15b3:101e", "020000"),
    "onboard": ("8086:1521", "020000"),
    "bridge": ("8086:352a", "060400"),
}
ROOTS = [(domain, bus) for domain in (0, 1) for bus in (0x10, 0x30, 0x50, 0x70)]
ROUTER = roles.load("edge").options["edge_port_pci"]["default"]


def at(domain, bus, device=0, function=0):
    return f"{domain:04x}:{bus:02x}:{device:02x}.{function}"


class Sysfs:
    def __init__(self, folder):
        self.folder = folder
        self.clear()

    def clear(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        pci.DEVICES.mkdir(parents=True)

    def add(self, kind, *path, port=None):
        """`path` has the bridges from the root port down, and then the function."""
        if path[:-1] and not (pci.DEVICES / path[-2]).exists():
            self.add("bridge", *path[:-1])
        folder = self.folder.joinpath(f"pci{path[0][:-5]}", *path)
        folder.mkdir(parents=True)
        ids, pci_class = KINDS[kind]
        for name, text in zip(("vendor", "device", "class"), (*ids.split(":"), pci_class), strict=True):
            (folder / name).write_text(f"0x{text}\n")
        if port:
            (folder / "net" / port).mkdir(parents=True)
        (pci.DEVICES / path[-1]).symlink_to(folder)
        return folder

    def slot(self, kind, bus, **more):
        return self.add(kind, at(0, bus, 1), at(0, bus + 1), **more)

    def b300(self, roots=ROOTS, *, gap=0, nic_port=0):
        """Each GPU hangs off the switch in its NIC. Returns the address of each place."""
        found = {"front-nic.0": self.slot("bluefield-3", 0xE0).name}
        (self.slot("connectx-7", 0x02) / "vpd").write_bytes(b"SW_MNG")
        for rail, (domain, bus) in enumerate(roots):
            above = (at(domain, bus, 1), at(domain, bus + 1))
            nic = self.add("connectx-8", *above, at(domain, bus + 2, nic_port), at(domain, bus + 3 + gap))
            gpu = self.add("b300", *above, at(domain, bus + 2, 2), at(domain, bus + 4 + 2 * gap))
            found |= {f"rail{rail}-nic.0": nic.name, f"rail{rail}-gpu.0": gpu.name}
        return found

    def remove(self, *addresses):
        for address in addresses:
            (pci.DEVICES / address).unlink()

    def name(self, address, port):
        (pci.DEVICES / address / "net" / port).mkdir(parents=True)


@pytest.fixture
def sysfs(tmp_path, monkeypatch):
    monkeypatch.setattr(pci, "DEVICES", tmp_path / "sys/bus")
    monkeypatch.setattr(places, "RECORD", tmp_path / "etc/pci-places.json")
    monkeypatch.setattr(discovery, "NET", tmp_path / "net")
    monkeypatch.setattr(discovery, "management_cards", list)
    return Sysfs(tmp_path / "sys")


@cache
def _designed(text):
    return design(**json.loads(text))


def designed(**spec):
    return _designed(json.dumps(spec))


def wanted(group="gpu_nodes", **spec):
    variables = group_variables(designed(**spec))[group]
    management = variables.get("railyard_management_pci")
    return Wanted.of_node(variables["railyard_cards"], variables["railyard_rails"], management)


def record(cards):
    return card_search.converge(cards, check_mode=False)


def resolved(names):
    return {name: places.address(name) for name in names}


def faults(cards, gpu="b300"):
    return card_faults(pci.devices(), cards, gpu)


@pytest.mark.parametrize("platform", sorted(PLATFORMS.keys() - {"gb300-nvl72"}))
def test_no_model_comes_with_an_address(platform):
    for variables in group_variables(designed(platform=platform)).values():
        assert ":00." not in json.dumps(variables)
    assert all(map(places.is_place, ROUTER.values()))


def test_a_server_of_two_domains_needs_no_address(sysfs):
    expected = sysfs.b300()
    assert faults(wanted()) == []
    assert card_search.converge(wanted(), check_mode=True)["addresses"] == expected
    assert not places.RECORD.exists()
    assert record(wanted())["changed"]
    assert not record(wanted())["changed"]
    assert resolved(expected) == expected


def test_a_port_that_the_split_adds_has_a_place_and_a_virtual_function_has_none(sysfs, capsys):
    sysfs.b300()
    record(wanted())
    above = (at(0, 0x30, 1), at(0, 0x31), at(0, 0x32))
    (sysfs.add("virtual", *above, at(0, 0x33, 0, 1)) / "physfn").symlink_to("../0000:33:00.0")
    sysfs.add("connectx-8", at(0, 0x10, 1), at(0, 0x11), at(0, 0x12), at(0, 0x13, 0, 1))
    for function in ("0000:13:00.1", "0000:33:00.1", "0000:03:00.0"):
        places.main(["--udev", function])
    places.main(["rail0-nic.1"])
    printed = capsys.readouterr().out.split()
    assert printed == ["RAILYARD_PLACE=rail0-nic.1", "RAILYARD_PLACE=none", "RAILYARD_PLACE=none", "0000:13:00.1"]


def renumbered(sysfs, seed, *, in_order, losses):
    """Records a server, and lays it out again on other buses with some cards lost. Returns those that are left."""
    chance = random.Random(seed)
    sysfs.b300()
    record(wanted())
    sysfs.clear()
    in_first_domain = 4 if in_order else chance.choice((2, 3, 5, 6))  # The frontend card comes after those.
    buses = range(0x10, 0xE0, 0x10)
    roots = [(0, bus) for bus in sorted(chance.sample(buses, in_first_domain))]
    roots += [(1, bus) for bus in sorted(chance.sample(buses, 8 - in_first_domain))]
    cards = sysfs.b300(roots, gap=chance.randrange(4))
    sysfs.remove(*(cards.pop(place) for place in chance.sample(sorted(cards.keys() - {"front-nic.0"}), losses)))
    return cards


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("in_order", "losses"), [(True, 3), (False, 0), (False, 2)])
def test_renumbered_buses_and_lost_cards_move_no_card_to_another_place(sysfs, seed, in_order, losses):
    left = renumbered(sysfs, seed, in_order=in_order, losses=losses)
    found = {place: card.address for place, card in places.present().items()}
    assert found.items() <= left.items()
    if in_order or not losses:
        assert found == left


def test_cards_whose_routes_change_keep_their_order(sysfs):
    sysfs.b300()
    record(wanted())
    sysfs.clear()
    expected = sysfs.b300(nic_port=1, gap=1)
    assert resolved(expected) == expected
    assert record(wanted())["changed"]


def test_a_rail_that_is_gone_is_named_and_keeps_its_place(sysfs):
    expected = sysfs.b300()
    record(wanted())
    sysfs.clear()
    sysfs.b300([*ROOTS[:3], *ROOTS[4:]])
    assert places.address("rail4-nic.1") == "0001:13:00.1"
    assert not rdma.folder("rail3p0", "rail3-nic.0").exists()
    assert not record(wanted())["changed"]
    (fault,) = faults(wanted())
    assert "rail3-nic.0 (last seen at 0000:73:00.0), rail3-gpu.0 (last seen at 0000:74:00.0)" in fault

    gpus = [rail["gpu"] for rail in wanted().rails]
    listing = "".join(f"0000{expected[gpu].upper()}, 0\n" for gpu in gpus if gpu != "rail3-gpu.0")
    (fault,) = gpu_health.faults(f"pci.bus_id, index\n{listing}", gpus)
    assert fault.text == "GPU rail3-gpu.0 (last seen at 0000:74:00.0) is missing or cannot be read"


def test_a_spare_card_does_not_take_the_place_of_a_lost_one(sysfs):
    front = sysfs.slot("connectx-7", 0x40)
    record(wanted("control_nodes"))
    sysfs.slot("connectx-7", 0x20)
    record(wanted("control_nodes"))
    assert places.address("front-nic.0") == front.name
    sysfs.remove(front.name)
    assert places.address("front-nic.0") == "front-nic.0"
    assert faults(wanted("control_nodes"))[0].startswith("missing from the PCI bus: front-nic.0")


@pytest.mark.parametrize(
    ("lost", "said"),
    [
        ("rail2-gpu.0", "GPUs: 7, not 8. No GPU is beside the NIC at 0000:53:00.0"),
        ("rail2-nic.0", "no NIC shares a PCI bridge with the GPU at 0000:54:00.0. Fix: mend the node"),
        ("front-nic.0", "NICs: 0 bluefield-3 for front-nic.0, not 1"),
    ],
)
def test_a_new_server_that_lacks_a_card_gets_no_places(sysfs, lost, said):
    sysfs.remove(sysfs.b300()[lost])
    (fault,) = faults(wanted())
    assert said in fault
    with pytest.raises(NodeError):
        record(wanted())
    assert not places.RECORD.exists()


def test_two_frontend_cards_are_refused_until_one_is_stated(sysfs):
    sysfs.b300()
    sysfs.slot("bluefield-3", 0xF0)
    (fault,) = faults(wanted())
    assert '`frontend_pci: "0000:e1:00.0"` or `frontend_pci: "0000:f1:00.0"`' in fault
    assert faults(wanted(servers={"gpu": {"frontend_pci": "0000:f1:00.0"}})) == []
    assert record(wanted(servers={"gpu": {"management_pci": "0000:e1:00.0"}}))["changed"]
    assert places.address("front-nic.0") == "0000:f1:00.0"


def test_a_recorded_card_gives_up_its_place_when_the_spec_states_another_use(sysfs):
    sysfs.slot("connectx-7", 0x20, port="front0")
    record(wanted("control_nodes"))
    sysfs.slot("connectx-7", 0x40)
    record(wanted("control_nodes", servers={"control": {"management_pci": "0000:21:00.0"}}))
    assert places.address("front-nic.0") == "0000:41:00.0"


def test_drift_misses_the_record(sysfs):
    finding = next(drift._cards({"wanted": {"cards": [{"pci": "front-nic.0"}]}}))
    assert finding == (str(places.RECORD), ["lacks front-nic.0"])


def test_neither_the_nvswitch_card_nor_the_management_card_becomes_the_frontend(sysfs, monkeypatch):
    sysfs.b300()
    monkeypatch.setattr(discovery, "management_cards", lambda: ["0000:f1:00.0"])
    sysfs.slot("connectx-7", 0xF0)
    cards = replace(wanted(), models={**wanted().models, "front-nic.0": "connectx-7"})
    assert "0000:f1:00.0 is left out, because the node is managed over it" in faults(cards)[0]
    sysfs.slot("connectx-7", 0xF8)
    assert record(cards)["addresses"]["front-nic.0"] == "0000:f9:00.0"


def test_the_management_card_is_found_under_a_vlan_on_a_bond(tmp_path, tool, monkeypatch):
    monkeypatch.setattr(discovery, "NET", tmp_path)
    port = tmp_path / "pci0001:40/0001:40:01.0/0001:41:00.1/net/eno2"
    for folder in (port, tmp_path / "bond9", tmp_path / "vlan4"):
        folder.mkdir(parents=True)
    (tmp_path / "bond9/lower_eno2").symlink_to(port)
    (tmp_path / "vlan4/lower_bond9").symlink_to(tmp_path / "bond9")
    tool("ss", """echo '0 0 192.0.2.7:22 192.0.2.1:50000 users:(("sshd",pid=9,fd=4))'""")
    tool("ip", """echo '[{"ifname": "vlan4", "addr_info": [{"local": "192.0.2.7"}]}]'""")
    assert discovery.management_cards() == ["0001:41:00.0"]


def shared_switches(sysfs, *, spare):
    """Two GPUs and two NICs under each switch, as on many HGX B200 servers."""
    sysfs.slot("bluefield-3", 0xE0)
    for bus in (0x10, 0x30, 0x50, 0x70):
        kinds = ["connectx-7", "b200", "connectx-7", "b200", *(["connectx-7"] if spare and bus == 0x30 else [])]
        for port, kind in enumerate(kinds):
            sysfs.add(kind, at(0, bus, 1), at(0, bus + 1), at(0, bus + 2, port), at(0, bus + 3 + port))


def test_equally_near_cards_are_paired_in_order(sysfs):
    shared_switches(sysfs, spare=False)
    found = record(wanted(platform="hgx-b200"))["addresses"]
    assert [found[f"rail{n}-{kind}.0"][5:7] for n in (2, 3) for kind in ("nic", "gpu")] == ["33", "34", "35", "36"]


def test_an_unclear_pairing_is_refused_with_rails_that_pass(sysfs):
    shared_switches(sysfs, spare=True)
    (fault,) = faults(wanted(platform="hgx-b200"), "b200")
    assert "0000:33:00.0, 0000:35:00.0, 0000:37:00.0" in fault
    rails = json.loads(fault.partition("in the spec to ")[2])
    assert faults(wanted(platform="hgx-b200", servers={"gpu": {"rails": rails}}), "b200") == []


def test_gpus_without_a_fabric_take_their_places_in_order(sysfs):
    sysfs.slot("bluefield-3", 0xE0)
    gpus = [sysfs.slot("rtx-pro-6000", bus).name for bus in range(0x10, 0x90, 0x10)]
    record(wanted(platform="pcie-rtx-pro-6000"))
    sysfs.remove(gpus[0])
    assert [places.address(f"rail{n}-gpu.0") for n in range(8)] == ["rail0-gpu.0", *gpus[1:]]


def test_ports_that_have_names_keep_them_whatever_the_order_or_an_older_record(sysfs):
    found = sysfs.b300()
    record(wanted())
    sysfs.slot("bluefield-3", 0x08, port="front0")
    for rail in range(8):
        sysfs.name(found[f"rail{7 - rail}-nic.0"], f"rail{rail}p0")
    for _ in ("with the older record", "with none"):
        now = record(wanted())["addresses"]
        assert now["front-nic.0"] == "0000:09:00.0"
        assert (now["rail0-nic.0"], now["rail0-gpu.0"]) == (found["rail7-nic.0"], found["rail7-gpu.0"])
        places.RECORD.unlink()


def test_a_damaged_record_is_written_anew(sysfs):
    expected = sysfs.b300()
    record(wanted())
    places.RECORD.write_text("{")
    assert record(wanted())["changed"]
    assert resolved(expected) == expected


def test_a_routers_cards_take_their_places_in_order(sysfs):
    ports = {name: place for name, place in ROUTER.items() if name != "scrub0"}
    for kind, bus in (("onboard", 0x02), ("connectx-7", 0x20), ("connectx-7", 0x90)):
        sysfs.slot(kind, bus)
    with pytest.raises(NodeError, match=r'"peer0": "0000:91:00.1", "scrub0": "ADDRESS"'):
        record(Wanted.of_router(ROUTER))
    assert record(Wanted.of_router(ROUTER | {"scrub0": "0000:03:00.0"}))["changed"]
    assert not record(Wanted.of_router(ports))["changed"]
    assert list(resolved(ports.values()).values()) == ["0000:21:00.0", "0000:21:00.1", "0000:91:00.0", "0000:91:00.1"]


def test_a_built_router_keeps_its_ports_though_the_order_differs_and_one_is_stated(sysfs):
    sysfs.slot("connectx-7", 0x20, port="transit0")
    sysfs.slot("connectx-7", 0x90, port="front0")
    ports = {name: place for name, place in ROUTER.items() if name != "scrub0"} | {"peer0": "0000:21:00.1"}
    found = record(Wanted.of_router(ports))["addresses"]
    assert found == {"front-nic.0": "0000:91:00.0", "transit-nic.0": "0000:21:00.0"}


def test_a_routers_ports_that_have_their_names_need_no_card(sysfs):
    for name in ROUTER:
        (discovery.NET / name).mkdir(parents=True)
    assert not record(Wanted.of_router(ROUTER))["changed"]


def both_forms(addresses, role, **overrides):
    """Each file of a role that differs between stated addresses and places, in both forms."""
    rails = [{kind: addresses[f"rail{n}-{kind}.0"] for kind in ("gpu", "nic")} for n in range(8)]
    stated = {"gpu": {"frontend_pci": addresses["front-nic.0"], "rails": rails}}
    before = files_of(designed(scheduler="kubernetes", servers=stated), "t-gpu0001", role, **overrides)
    after = files_of(designed(scheduler="kubernetes"), "t-gpu0001", role, **overrides)
    return {path: (before[path], after[path]) for path in before if before[path] != after[path]}


@pytest.mark.parametrize("role", ["nics", "gpu_stack", "network", "roce", "kubernetes", "health", "exporters"])
def test_going_from_addresses_to_places_costs_a_built_node_nothing(sysfs, role):
    addresses = sysfs.b300()
    for place, address in addresses.items():
        if "nic" in place:
            sysfs.name(address, places.port_names(place)[0])
    changed = both_forms(addresses, role, gpu_stack_disable_acs=True)
    assert changed
    for path, (before, after) in changed.items():
        template = next(own for own in roles.load(role).templates if own.path == path)
        assert card_references.equivalent(before, after, card_references.same_on_this_node), path
        assert impact.of_file(roles.load(role), template, before, after, []).effect == "none", path


def converge(path, text):
    file = DesiredFile(path, text.encode(), text, effects=["rename"])
    return Convergence(NodeState.load("network"), False).run(
        [file], [Effect("rename", reboot=True)], [], needs_hardware=False
    )


@pytest.mark.parametrize(("place", "reboots"), [("rail1-nic.1", False), ("rail2-nic.1", True)])
def test_a_file_calls_for_its_reboot_only_if_it_means_another_card(sysfs, node, tmp_path, monkeypatch, place, reboots):
    monkeypatch.setattr(DesiredFile, "ids", lambda _: (tmp_path.stat().st_uid, tmp_path.stat().st_gid))
    sysfs.b300()
    rules = tmp_path / "ports.rules"
    converge(rules, card_references.in_udev("0000:33:00.1"))
    node.reboot()
    with pytest.raises(NodeError, match="have not been found yet"):
        converge(rules, card_references.in_udev(place))
    record(wanted())
    assert bool(converge(rules, card_references.in_udev(place))["needs"]) == reboots
    assert place in rules.read_text()


def test_the_as_built_record_names_the_place_that_is_empty():
    def said(found):
        return list(differences._slots("gpu", dict.fromkeys(("rail0-gpu.0", "rail1-gpu.0")), found))

    gpus = [{"slot": f"0000:{bus}:00.0", "model": "B300"} for bus in (14, 34, 54)]
    assert said([gpus[1] | {"place": "rail1-gpu.0"}]) == ["has no gpu at rail0-gpu.0"]
    assert said(gpus[:2]) == [], "a reading from before the node had places"
    assert said(gpus) == ["has a further gpu at 0000:54:00.0"]
