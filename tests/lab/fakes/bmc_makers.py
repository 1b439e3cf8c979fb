"""Simulated BMCs that follow one maker each. They import nothing from the collection.

Paths, actions and allowed values are those of the captures in NVIDIA/libredfish, tests/mockups. Each rule names the
report or the client that it comes from; `makers.py` of the collection says where those repositories are. There is no
capture of an iDRAC 10, a plain AMI or a Lenovo TSM, so their pages follow the reports. Where a source shows only what a
working client sends, the mock refuses anything else, in words of the DMTF's base registry.
"""

# ruff: noqa: RUF012
import json
import re
import time
from base64 import b64decode
from email.parser import BytesParser

ROOT = "/redfish/v1"
UPDATES = f"{ROOT}/UpdateService"
INVENTORY = f"{UPDATES}/FirmwareInventory"
TASKS = f"{ROOT}/TaskService/Tasks"
ACCOUNT = f"{ROOT}/AccountService/Accounts/2"
ENABLED, TARGET, MODE = (f"BootSourceOverride{name}" for name in ("Enabled", "Target", "Mode"))
APPLY_TIME = "@Redfish.OperationApplyTime"
DONE = (204, None)


def link(path):
    return {"@odata.id": path}


def error(status, message_id, message=None):
    entry = {"MessageId": message_id} | ({"Message": message} if message else {})
    return status, {"error": {"@Message.ExtendedInfo": [entry]}}


def missing(name):
    message = f"The property {name} is a required property and must be included in the request."
    return error(400, "Base.1.8.1.PropertyMissing", message)


def unknown(name):
    message = f"The property {name} is not in the list of valid properties for the resource."
    return error(400, "Base.1.8.1.PropertyUnknown", message)


def read_only(name):
    message = f"The property {name} is a read-only property and cannot be assigned a value."
    return error(400, "Base.1.18.PropertyNotWritable", message)


def merge(page, change):
    for key, value in change.items():
        if isinstance(value, dict) and isinstance(page.get(key), dict):
            merge(page[key], value)
        else:
            page[key] = value


class Standard:
    """What DMTF's specification asks for. An image holds `COMPONENT=VERSION`.

    `booted` is what the last start booted from, and in which mode. `changes` lists every request but the GETs.
    """

    system_id = "1"
    manager_id = "1"
    root = {}
    about_system = {}
    about_manager = {}
    boot_targets = ("None", "Pxe", "Cd", "Hdd")
    pending_id = None
    pending_boot = {}
    drives = {}
    drives_are_on_system = False
    push_uri = None
    fetch_protocols = None
    firmware = ("BMC", "BIOS", "CPLD")
    bmc_image_restarts_it = True
    aux_cycle = None
    # From each capture's AccountService. A lockout is a threshold, and the seconds for which a refusal counts.
    password_lengths = (8, 20)
    lockout = None

    def __init__(self):
        self.system = f"{ROOT}/Systems/{self.system_id}"
        self.manager = f"{ROOT}/Managers/{self.manager_id}"
        self.pending = f"{self.system}/{self.pending_id}"
        self.media = f"{self.system if self.drives_are_on_system else self.manager}/VirtualMedia"
        self.password = "right"
        self.refusals = []  # The time and the password of each login that failed since the last that did not.
        self.booted = None
        self.changes = []
        self.staged = {}
        self.images = {}  # What it can fetch, by URL.
        self.silent_for = 0
        self.pages = {f"{ROOT}/": dict(self.root), TASKS: {"Members": []}}
        self._add_system()
        self._add_manager()
        self._add_update_service()
        self.adapt()

    def adapt(self):
        """Adds what only this maker has."""

    def add(self, path, page):
        parent, _, name = path.rpartition("/")
        self.pages[path] = {"@odata.id": path, "Id": name} | page
        self.pages.setdefault(parent, {"Members": []})["Members"].append(link(path))

    def _add_system(self):
        boot = {ENABLED: "Disabled", TARGET: "None", MODE: "UEFI"}
        page = {
            "SerialNumber": "S1",
            "PowerState": "Off",
            "Boot": boot | {f"{TARGET}@Redfish.AllowableValues": list(self.boot_targets)},
            "Links": {"ManagedBy": [link(self.manager)], "Chassis": [link(f"{ROOT}/Chassis/{self.system_id}")]},
            "Actions": {"#ComputerSystem.Reset": {"target": f"{self.system}/Actions/ComputerSystem.Reset"}},
        }
        if self.pending_id:
            page["@Redfish.Settings"] = {"SettingsObject": link(self.pending)}
            self.pages[self.pending] = {"Boot": dict(self.pending_boot)}
        self.add(self.system, page | self.about_system)

    def _add_manager(self):
        page = {
            "NetworkProtocol": link(f"{self.manager}/NetworkProtocol"),
            "Actions": {"#Manager.Reset": {"target": f"{self.manager}/Actions/Manager.Reset"}},
        }
        self.add(self.manager, page | self.about_manager)
        self.pages[f"{self.manager}/NetworkProtocol"] = {"NTP": {"ProtocolEnabled": False, "NTPServers": []}}
        self.pages[f"{ROOT}/AccountService"] = {"Accounts": link(f"{ROOT}/AccountService/Accounts")}
        self.add(ACCOUNT, {"UserName": "admin"})
        self.pages[self.system if self.drives_are_on_system else self.manager]["VirtualMedia"] = link(self.media)
        for name, types in self.drives.items():
            path = f"{self.media}/{name}"
            verbs = ("VirtualMedia.InsertMedia", "VirtualMedia.EjectMedia")
            actions = {f"#{verb}": {"target": f"{path}/Actions/{verb}"} for verb in verbs}
            self.add(path, {"MediaTypes": types, "Inserted": False, "Image": None, "Actions": actions})

    def _add_update_service(self):
        service = {"FirmwareInventory": link(INVENTORY)}
        if self.push_uri:
            service["MultipartHttpPushUri"] = self.push_uri
        if self.fetch_protocols:
            action = {
                "target": f"{UPDATES}/Actions/UpdateService.SimpleUpdate",
                "TransferProtocol@Redfish.AllowableValues": list(self.fetch_protocols),
            }
            service["Actions"] = {"#UpdateService.SimpleUpdate": action}
        self.pages[UPDATES] = service
        for name in self.firmware:
            self.add(f"{INVENTORY}/{name}", {"Name": name, "Version": "1"})

    @property
    def power(self):
        return self.pages[self.system]["PowerState"]

    @power.setter
    def power(self, state):
        self.pages[self.system]["PowerState"] = state

    def version(self, name):
        return self.pages[f"{INVENTORY}/{name}"]["Version"]

    def disc(self):
        """The image that a boot from the virtual drive finds."""
        drives = (self.pages[f"{self.media}/{name}"] for name in self.drives)
        return next((drive["Image"] for drive in drives if drive["Inserted"]), None)

    def source_of(self, target):
        return self.disc() if target == "Cd" else target

    def activate(self, *names):
        for name in set(names) & set(self.staged):
            self.pages[f"{INVENTORY}/{name}"]["Version"] = self.staged.pop(name)

    def restart_bmc(self):
        self.silent_for = 2
        self.activate(self.firmware[0])

    def start(self):
        boot = self.pages[self.system]["Boot"]
        pending = self.pages.get(self.pending, {}).get("Boot", {})
        if pending.get(ENABLED) == "Once":
            boot.update(pending)
            pending[ENABLED] = "Disabled"
        self.booted = (self.source_of(boot[TARGET] if boot[ENABLED] == "Once" else "Hdd"), boot.get(MODE))
        boot[ENABLED] = "Disabled"
        self.activate(self.firmware[1])

    def already(self, state):
        return DONE

    def reset(self, kind):
        state = {"On": "On", "ForceOff": "Off", "GracefulShutdown": "Off"}[kind]
        if state == self.power:
            return self.already(state)
        self.power = state
        if state == "On":
            self.start()
        return DONE

    def set_boot(self, path, boot):
        if boot.get(TARGET, "None") not in self.boot_targets:
            return error(400, "Base.1.8.1.PropertyValueNotInList")
        self.pages[path]["Boot"].update(boot)
        return DONE

    def insert(self, drive, body):
        if drive["Inserted"]:
            return error(409, "Base.1.8.1.ResourceInUse")
        drive.update(Image=body["Image"], Inserted=True)
        return DONE

    def eject(self, drive):
        drive.update(Image=None, Inserted=False)
        return DONE

    def check_update(self, component, parts):
        """A refusal, or None."""

    def new_task(self, page):
        path = f"{TASKS}/{len(self.pages[TASKS]['Members']) + 1}"
        self.add(path, {"Name": "Firmware Update", "TaskState": "Completed"} | page)
        return path

    def stage(self, component, version):
        self.staged[component] = version
        if component == self.firmware[0] and self.bmc_image_restarts_it:
            self.restart_bmc()
        return 202, link(self.new_task({}))

    def update(self, image, parts):
        component, version = image.split("=")
        return self.check_update(component, parts) or self.stage(component, version)

    def upload(self, body, headers):
        form = BytesParser().parsebytes(f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + body)
        parts = {
            part.get_param("name", header="Content-Disposition"): part.get_payload() for part in form.get_payload()
        }
        image = parts.pop("UpdateFile")
        return self.update(image, {name: json.loads(text) for name, text in parts.items()})

    def set_password(self, password):
        """The characters are those of Lenovo's password rules, with every class that a maker may ask for."""
        shortest, longest = self.password_lengths
        has_classes = all(re.search(kind, password) for kind in ("[A-Z]", "[a-z]", "[0-9]", "[^A-Za-z0-9]"))
        if not (shortest <= len(password) <= longest and has_classes) or re.search(r"[^!-~]|(.)\1\1", password):
            return error(400, "Base.1.8.1.PropertyValueFormatError")
        self.password = password
        return DONE

    def lets_in(self, authorization):
        password = b64decode(authorization.removeprefix("Basic ")).decode().removeprefix("admin:")
        if self.lockout:
            threshold, seconds = self.lockout
            if sum(time.monotonic() - at < seconds for at, _ in self.refusals) >= threshold:
                return False
        if password != self.password:
            self.refusals.append((time.monotonic(), password))
            return False
        self.refusals = []
        return True

    def patch(self, path, body, headers):
        if path == ACCOUNT:
            return self.set_password(body["Password"])
        if "Boot" in body:
            return self.set_boot(path, body["Boot"])
        if path.startswith(self.media):
            return error(405, "Base.1.8.1.OperationNotAllowed")
        merge(self.pages[path], body)
        return DONE

    def post(self, path, body):
        resource, _, action = path.partition("/Actions/")
        if (path, body.get("ResetType")) == self.aux_cycle and self.power == "Off":
            self.restart_bmc()
            self.activate(*self.firmware)
            return DONE
        if action == "ComputerSystem.Reset":
            return self.reset(body["ResetType"])
        if action == "Manager.Reset":
            self.restart_bmc()
            return DONE
        if action == "VirtualMedia.InsertMedia":
            return self.insert(self.pages[resource], body)
        if action == "VirtualMedia.EjectMedia":
            return self.eject(self.pages[resource])
        if action == "UpdateService.SimpleUpdate" and body["TransferProtocol"] in self.fetch_protocols:
            return self.update(self.images[body["ImageURI"]], {"UpdateParameters": body})
        return error(400, "Base.1.8.1.ActionNotSupported")

    def answer(self, method, path, body, headers):
        if self.silent_for:
            self.silent_for -= 1
            return None
        if not self.lets_in(headers["Authorization"]):
            return error(401, "Base.1.8.1.NoValidSession")
        if method == "GET":
            return (200, self.pages[path]) if path in self.pages else (404, {})
        self.changes.append((method, path))
        if path == self.push_uri:
            return self.upload(body, headers)
        if method == "PATCH":
            return self.patch(path, json.loads(body), headers)
        if method == "DELETE":
            del self.pages[path]
            self.pages[path.rpartition("/")[0]]["Members"].remove(link(path))
            return DONE
        return self.post(path, json.loads(body))


class Idrac9(Standard):
    system_id = "System.Embedded.1"
    manager_id = "iDRAC.Embedded.1"
    root = {"Vendor": "Dell"}
    password_lengths = (0, 40)
    about_system = {"Manufacturer": "Dell Inc.", "Model": "PowerEdge R750"}
    about_manager = {"Model": "15G Monolithic"}
    pending_id = "Settings"
    pending_boot = {"BootOrder": [], MODE: "UEFI"}
    drives = {"1": ["CD", "DVD", "USBStick"], "2": ["CD", "DVD", "USBStick"]}
    drives_are_on_system = True
    push_uri = f"{UPDATES}/MultipartUpload"
    fetch_protocols = ("HTTP", "NFS", "CIFS", "TFTP", "HTTPS")
    firmware = (
        "Installed-25227__iDRAC.Embedded.1-1",
        "Installed-159__BIOS.Setup.1-1",
        "Installed-27763__CPLD.Embedded.1",
    )
    # dell, ServerVirtualAcPowerCycleREDFISH.py
    aux_cycle = (f"{ROOT}/Chassis/System.Embedded.1/Actions/Oem/DellOemChassis.ExtendedReset", "PowerCycle")
    attributes_id = "Attributes"

    def adapt(self):
        self.attributes = {"ServerBoot.1.BootOnce": "Enabled", "ServerBoot.1.FirstBootDevice": "Normal"}
        self.pages[f"{self.manager}/{self.attributes_id}"] = {"Attributes": self.attributes}
        self.jobs = {}

    def already(self, state):  # dell/dellemc-openmanage-ansible-modules issue 132
        return error(409, "IDRAC.2.1.PSU501", f"Server is already powered {state.upper()}.")

    def set_boot(self, path, boot):  # libredfish pull 75
        if path == self.pending and TARGET in boot:
            return read_only(TARGET)
        return super().set_boot(path, boot)

    def source_of(self, target):  # ironic, drivers/modules/drac/boot.py
        if self.attributes["ServerBoot.1.FirstBootDevice"] == "VCD-DVD":
            self.attributes["ServerBoot.1.FirstBootDevice"] = "Normal"
            return self.disc()
        return "an empty physical drive" if target == "Cd" else target

    def stage(self, component, version):
        """Any image but its own is a job for the next start (dell, DeviceFirmwareMultipartUploadREDFISH.py)."""
        if component == self.firmware[0]:
            return super().stage(component, version)
        task = self.new_task({"TaskState": "Starting", "Oem": {"Dell": {"JobState": "Scheduled"}}})
        self.jobs[task] = (component, version)
        return 202, None, {"Location": task}

    def start(self):
        for task, (component, version) in self.jobs.items():
            self.staged[component] = version
            self.pages[task].update(TaskState="Completed", Oem={"Dell": {"JobState": "Completed"}})
        self.jobs = {}
        super().start()


class Idrac10(Idrac9):
    about_system = {"Manufacturer": "Dell Inc.", "Model": "PowerEdge R770"}
    about_manager = {"Model": "17G Monolithic"}
    pending_boot = {ENABLED: "Disabled", TARGET: "None"}
    drives = {"2": ["CD", "DVD", "USBStick"], "1": ["CD", "DVD", "USBStick"]}  # dell issue 324
    attributes_id = "Oem/Dell/DellAttributes/iDRAC.Embedded.1"

    def set_boot(self, path, boot):  # ansible issue 11297
        return read_only("Boot") if path == self.system else Standard.set_boot(self, path, boot)

    def disc(self):  # dell issue 324
        return self.pages[f"{self.media}/1"]["Image"]


class Supermicro(Standard):
    root = {"Oem": {"Supermicro": {}}}
    lockout = (3, 30)
    about_system = {"Manufacturer": "Supermicro", "Model": "SYS-821GE-TNHR"}
    boot_targets = ("None", "Pxe", "Floppy", "Cd", "Usb", "Hdd", "BiosSetup", "UsbCd", "UefiBootNext", "UefiHttp")
    drives = {f"VirtualMedia{number}": ["CD", "DVD", "Floppy", "USBStick"] for number in (1, 2, 3)}
    push_uri = f"{UPDATES}/upload"
    fetch_protocols = ("HTTP", "HTTPS", "FTP")
    firmware = ("BMC", "BIOS", "CPLD_Motherboard")
    aux_cycle = (f"{ROOT}/Systems/1/Actions/Oem/OemSystemExtensions.Reset", "ACCycle")  # libredfish, supermicro.rs

    def adapt(self):
        self.ntp = f"{self.manager}/Oem/Supermicro/NTP"
        self.pages[self.manager]["Oem"] = {"Supermicro": {"NTP": link(self.ntp)}}
        self.pages[self.ntp] = {"NTPEnable": False, "PrimaryNTPServer": "localhost", "SecondaryNTPServer": "127.0.0.1"}
        for name in self.drives:  # An empty drive lists no eject action.
            del self.pages[f"{self.media}/{name}"]["Actions"]["#VirtualMedia.EjectMedia"]

    def set_boot(self, path, boot):
        boot = {MODE: "Legacy"} | boot  # DMTF/Redfishtool pull 106
        if boot.get(TARGET) == "Pxe" and boot[MODE] == "UEFI":  # libredfish, supermicro.rs
            boot[TARGET] = "UefiBootNext"
        return super().set_boot(path, boot)

    def source_of(self, target):  # sushy, resources/system/system.py
        return {"UsbCd": self.disc(), "Cd": "an empty physical drive", "UefiBootNext": "Pxe"}.get(target, target)

    def insert(self, drive, body):
        for name in body.keys() & {"Inserted", "WriteProtected"}:  # sushy, virtual_media.py, of the X11 and X12
            return unknown(name)
        target = f"{drive['@odata.id']}/Actions/VirtualMedia.EjectMedia"
        drive["Actions"]["#VirtualMedia.EjectMedia"] = {"target": target}
        return super().insert(drive, body)

    def eject(self, drive):  # ansible issue 6969: the image's name stays.
        drive["Inserted"] = False
        return DONE

    def check_update(self, component, parts):  # libredfish, supermicro.rs
        target = {"BMC": self.manager, "BIOS": f"{self.system}/Bios"}.get(component, f"{INVENTORY}/{component}")
        parameters = parts["UpdateParameters"]
        if parameters.get("Targets") != [target]:
            return missing("Targets")
        if component == "BMC" and not parameters.get("Oem", {}).get("Supermicro", {}).get("BMC", {}).get("PreserveCfg"):
            self.password = "the factory's"
        return None


class Ilo(Standard):
    root = {"Vendor": "HPE"}
    about_system = {"Manufacturer": "HPE", "Model": "ProLiant DL385 Gen10 Plus v2"}
    about_manager = {"Model": "iLO 5"}
    drives = {"1": ["Floppy", "USBStick"], "2": ["CD", "DVD"]}
    fetch_protocols = ("HTTP", "HTTPS")
    firmware = ("iLO 5", "System ROM", "CPLD")
    aux_cycle = (f"{ROOT}/Systems/1/Actions/Oem/Hpe/HpeComputerSystemExt.SystemReset", "AuxCycle")

    def adapt(self):
        self.clock = f"{self.manager}/DateTime"
        self.interface = f"{self.manager}/EthernetInterfaces/1"
        self.pages[self.manager]["Oem"] = {"Hpe": {"Links": {"DateTimeService": link(self.clock)}}}
        self.pages[self.manager]["EthernetInterfaces"] = link(f"{self.manager}/EthernetInterfaces")
        self.pages[f"{self.manager}/NetworkProtocol"] = {}
        self.pages[self.clock] = {"NTPServers": ["192.0.2.3", ""], "StaticNTPServers": ["0.0.0.0", "0.0.0.0"]}
        dhcp = {family: {"UseNTPServers": True} for family in ("DHCPv4", "DHCPv6")}
        self.add(self.interface, {"InterfaceEnabled": True} | dhcp)
        self.update_state = {"State": "Complete"}
        self.pages[UPDATES]["Oem"] = {"Hpe": self.update_state}
        self.states_to_come = []

    def add(self, path, page):  # Its firmware is listed by number.
        if path.startswith(INVENTORY):
            path = f"{INVENTORY}/{self.firmware.index(page['Name']) + 1}"
        super().add(path, page)

    def version(self, name):
        return super().version(self.firmware.index(name) + 1)

    def activate(self, *names):
        for name in set(names) & set(self.staged):
            self.pages[f"{INVENTORY}/{self.firmware.index(name) + 1}"]["Version"] = self.staged.pop(name)

    def already(self, state):  # sushy, connector.py
        return error(400, "iLO.2.15.InvalidOperationForSystemState")

    def set_boot(self, path, boot):  # ansible issue 3509
        return read_only(MODE) if MODE in boot else super().set_boot(path, boot)

    def patch(self, path, body, headers):  # HewlettPackard/ilo-sdk-ruby switches the servers from DHCP off for these.
        if path == self.clock and self.pages[self.interface]["DHCPv4"]["UseNTPServers"]:
            return read_only("StaticNTPServers")
        return super().patch(path, body, headers)

    def stage(self, component, version):
        """The states are those of the schema HpeiLOUpdateServiceExt. An image is lost if the power changes first."""
        self.states_to_come = ["Uploading", "Verifying", "Writing", "Complete"]
        self.writing = (component, version)
        return DONE

    def reset(self, kind):
        self.states_to_come = []
        return super().reset(kind)

    def answer(self, method, path, body, headers):
        if path == UPDATES and self.states_to_come:
            self.update_state["State"] = self.states_to_come.pop(0)
            if not self.states_to_come:
                super().stage(*self.writing)
        answer = super().answer(method, path, body, headers)
        return error(200, "Base.1.4.Success") if answer == DONE else answer


class Xcc(Standard):
    root = {"Vendor": "Lenovo"}
    password_lengths = (10, 32)
    about_system = {"Manufacturer": "Lenovo", "Model": "ThinkSystem SR670 V2"}
    about_manager = {"Model": "Lenovo XClarity Controller"}
    pending_id = "Pending"
    pending_boot = {"BootOrder": ["Boot0003", "Boot0002"]}
    drives = {name: ["CD", "DVD", "Floppy", "USBStick"] for name in ("Remote1", "RDOC1", "EXT1", "EXT2")}
    drives_are_on_system = True
    push_uri = "/mfwupdate"
    fetch_protocols = ("TFTP", "SFTP", "HTTPS", "HTTP")
    firmware = ("BMC-Primary", "UEFI", "FPGA")
    bmc_image_restarts_it = False  # The capture lists BMC-Primary-Pending.
    aux_cycle = (f"{ROOT}/Systems/1/Actions/Oem/LenovoComputerSystem.SystemReset", "ACPowerCycle")

    def adapt(self):
        for name in self.drives:
            del self.pages[f"{self.media}/{name}"]["Actions"]

    def set_boot(self, path, boot):
        return unknown(TARGET) if path == self.pending else super().set_boot(path, boot)

    def patch(self, path, body, headers):
        if path.startswith(f"{self.media}/EXT"):  # lenovo, mount_virtual_media.py; sushy: nothing without Inserted.
            self.pages[path].update(Image=body["Image"], Inserted=body.get("Inserted", False))
            return DONE
        return super().patch(path, body, headers)


class Ami(Standard):
    system_id = "Self"
    manager_id = "Self"
    root = {"Vendor": "AMI"}
    drives = {"CD1": ["CD"]}
    push_uri = f"{UPDATES}/upload"
    fetch_protocols = ("HTTP", "FTP", "HTTPS")
    media_needs = ("TransferProtocolType", "TransferMethod")  # sushy, resources/manager/virtual_media.py

    def adapt(self):
        for page in self.pages.values():
            page["@odata.etag"] = '"1708993867"'

    def patch(self, path, body, headers):  # libredfish, nvidia_viking.rs
        if "If-Match" not in headers:
            return error(428, "Base.1.8.1.PreconditionRequired")
        if headers["If-Match"] not in ("*", self.pages[path]["@odata.etag"]):
            return error(412, "Base.1.8.1.PreconditionFailed")
        return super().patch(path, body, headers)

    def set_boot(self, path, boot):  # ansible issue 11542; ironic, drivers/modules/redfish/management.py
        return super().set_boot(path, boot) if MODE in boot else missing(MODE)

    def insert(self, drive, body):
        for name in self.media_needs:
            if name not in body:
                message = f"The action InsertMedia requires the parameter {name} to be present in the request body."
                return error(400, "Base.1.12.ActionParameterMissing", message)
        return super().insert(drive, body)

    def check_update(self, component, parts):  # ansible issue 8825
        if component in ("BMC", "BIOS") and parts.get("OemParameters") != {"ImageType": component}:
            return missing("OemParameters")
        return None

    def stage(self, component, version):  # libredfish pull 84: a message names the task.
        _, task = super().stage(component, version)
        return 202, {"Messages": [{"MessageId": "Task.1.0.New", "MessageArgs": [task["@odata.id"]]}]}


class Dgx(Ami):
    password_lengths = (13, 20)
    lockout = (5, 30)
    system_id = "DGX"
    manager_id = "BMC"
    about_system = {"Manufacturer": "NVIDIA", "Model": "DGXH100"}
    pending_id = "SD"
    pending_boot = {ENABLED: "Disabled", TARGET: "None", MODE: None}
    firmware = ("HostBMC_0", "HostBIOS_0", "CPLDMB_0")
    media_needs = ("TransferProtocolType", "UserName", "Password")  # sushy, resources/manager/virtual_media.py

    def adapt(self):
        self.pages[self.system]["Boot"][MODE] = None
        self.add(f"{ROOT}/Systems/HGX_Baseboard_0", {"Manufacturer": "NVIDIA"})
        super().adapt()

    def set_boot(self, path, boot):  # libredfish, nvidia_viking.rs
        return read_only("Boot") if path == self.system else super().set_boot(path, boot)

    def check_update(self, component, parts):
        return unknown("OemParameters") if "OemParameters" in parts else None


class Tsm(Ami):
    about_system = {"Manufacturer": "Lenovo", "Model": "ThinkSystem SR655"}
    firmware = ("BMC", "UEFI", "CPLD")

    def adapt(self):  # lenovo, lenovo_update_firmware.py
        service = self.pages[UPDATES]
        service["Oem"] = {"AMIUpdateService": {"MultipartHttpPushUri": service.pop("MultipartHttpPushUri")}}
        del service["Actions"]
        super().adapt()

    def check_update(self, component, parts):
        flash_type = {"BMC": "HPMFwUpdate", "UEFI": "UEFIUpdate"}.get(component)
        if parts.get("OemParameters") != {"FlashType": flash_type, "UploadSelector": "Default"}:
            return missing("OemParameters")
        return None if parts["UpdateParameters"] == {"Targets": [self.manager]} else missing("Targets")


class OpenBmc(Standard):
    """As in a GB200."""

    system_id = "System_0"
    manager_id = "BMC_0"
    root = {"Vendor": "NVIDIA"}
    about_manager = {"Model": "OpenBmc"}
    pending_id = "Settings"
    pending_boot = {ENABLED: "Disabled", TARGET: "None"}
    drives = {name: ["CD", "USBStick"] for name in ("Slot_0", "USB2", "USB1")}
    push_uri = f"{UPDATES}/update-multipart"
    fetch_protocols = ("HTTPS",)  # bmcweb, update_service.hpp
    firmware = ("FW_BMC_0", "UEFI", "FW_ERoT_BMC_0")
    bmc_image_restarts_it = False
    aux_cycle = (f"{ROOT}/Chassis/BMC_0/Actions/Oem/NvidiaChassis.AuxPowerReset", "AuxPowerCycle")
    # bmcweb, virtual_media.hpp
    media_takes = (
        "Image",
        "Inserted",
        "Password",
        "TransferMethod",
        "TransferProtocolType",
        "UserName",
        "WriteProtected",
    )

    def adapt(self):
        self.pages[self.system]["Links"]["Chassis"] = [link(f"{ROOT}/Chassis/BMC_0")]
        del self.pages[f"{self.media}/Slot_0"]["Actions"]["#VirtualMedia.InsertMedia"]  # It serves the web console.

    def insert(self, drive, body):
        for name in body.keys() - set(self.media_takes):
            return unknown(name)
        return super().insert(drive, body)

    def check_update(self, component, parts):  # bmcweb, update_service.hpp
        for name in parts["UpdateParameters"].keys() - {"Targets", APPLY_TIME}:
            return unknown(name)
        return None


class OpenBmcWithMediaType(OpenBmc):
    """The build of gofish pull 290."""

    media_takes = (*OpenBmc.media_takes, "MediaType")

    def insert(self, drive, body):
        if "MediaType" not in body:
            status, page = missing("MediaType")
            return status, {"MediaType@Message.ExtendedInfo": page["error"]["@Message.ExtendedInfo"]}
        return super().insert(drive, body)


def without_name(mock):
    """Takes away all by which a BMC could be told to be its maker's."""
    mock.pages[f"{ROOT}/"] = {}
    for path in (mock.system, mock.manager):
        for key in ("Manufacturer", "Model", "Oem"):
            mock.pages[path].pop(key, None)
    return mock


class Reported:
    """A BMC after a bug report, as a `redfish-*.json` of the samples describes it."""

    def __init__(self, description):
        self.pages = description["pages"]
        self.rules = description["rules"]
        self.system = self.pages[self.pages[f"{ROOT}/Systems"]["Members"][0]["@odata.id"]]

    def _fits(self, rule, path, text):
        return (
            rule["path"] == path
            and rule.get("power", self.system["PowerState"]) == self.system["PowerState"]
            and rule.get("has", "") in text
            and ("lacks" not in rule or rule["lacks"] not in text)
        )

    def _apply(self, path, body):
        resource, _, action = path.partition("/Actions/")
        if action == "ComputerSystem.Reset":
            self.system["PowerState"] = "On" if body["ResetType"] == "On" else "Off"
        elif action:
            self.pages[resource].update(Image=body.get("Image"), Inserted="Image" in body)
        else:
            merge(self.pages[path], body)

    def answer(self, method, path, body, _headers):
        if method == "GET":
            return (200, self.pages[path]) if path in self.pages else (404, {})
        rule = next((rule for rule in self.rules if self._fits(rule, path, body.decode())), {"applies": True})
        if rule.get("applies"):
            self._apply(path, json.loads(body))
        self.system["Boot"].update(rule.get("boot", {}))
        return None if rule.get("drop") else (rule.get("status", 204), rule.get("body"))
