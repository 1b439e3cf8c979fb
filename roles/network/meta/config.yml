---
rules:
  - option: railyard_mtu
    holds: 1280 <= railyard_mtu <= 9216
    fix: write 1280 to 9216
  - option: railyard_ports
    holds: >-
      railyard_ports | rejectattr('name', 'like', '[a-z][a-z0-9_]{0,14}') | list == []
      and railyard_ports | rejectattr('pci', 'pci_function') | list == []
    fix: give each port a name of at most 15 letters and digits, and a PCI address such as 0000:1a:00.1 or a place such as rail0-nic.1
  - option: network_addresses
    holds: >-
      (network_addresses | map(attribute='name') | list + railyard_bond) | sort
      == (railyard_ports | map(attribute='name') | list + (['bond0'] if railyard_bond else [])) | sort
    fix: give one entry for each port of railyard_ports, and one for bond0 in place of those of railyard_bond
  - option: network_addresses
    holds: >-
      network_addresses | rejectattr('address', 'like', '(\\d+\\.){3}\\d+/\\d+') | list == []
      and network_addresses | selectattr('gateway') | rejectattr('gateway', 'like', '(\\d+\\.){3}\\d+') | list == []
    fix: write each address as in 10.16.0.2/28, and each gateway as in 10.16.0.1
  - option: railyard_address
    holds: not railyard_address or railyard_address is like('(\\d+\\.){3}\\d+')
    fix: write an IPv4 address without a prefix length
  - option: network_peers
    holds: not network_peers or (network_asn and railyard_address)
    fix: set network_asn and railyard_address too
  - option: railyard_pod_prefix, network_shared_prefixes, network_local_prefixes
    holds: ([railyard_pod_prefix] + network_shared_prefixes + network_local_prefixes) | select | reject('prefix') | list == []
    fix: write prefixes without host bits, such as 10.3.0.1/32

files:
  etc/frr/daemons: {mode: "0640", owner: frr, check: [sh, -n, "%s"], effects: [restart FRR]}
  etc/frr/frr.conf:
    mode: "0640"
    owner: frr
    check: [vtysh, --dryrun, --inputfile, "%s"]
    effects: [reload FRR]
    secrets: [railyard_bgp_password]
  etc/lldpd.d/railyard.conf: {effects: [restart lldpd]}
  etc/sysctl.d/91-railyard-ports.conf: {effects: [load the ports' sysctls], live: sysctl}
  etc/systemd/network/05-railyard-NAME.network: {each: network_addresses, effects: [reload networkd]}
  etc/systemd/network/05-railyard-bond0.netdev: {effects: [reload networkd]}
  etc/systemd/network/05-railyard-bond0-ports.network: {effects: [reload networkd]}
  etc/systemd/network/05-railyard-lo.network: {effects: [reload networkd]}
  etc/systemd/networkd.conf.d/railyard.conf: {effects: [restart networkd at boot]}
  etc/systemd/system/frr.service.d/railyard.conf: {effects: [reload systemd]}
  etc/udev/rules.d/59-railyard-places.rules: {check: [udevadm, verify, "%s"]}
  etc/udev/rules.d/60-rdma-persistent-naming.rules: {check: [udevadm, verify, "%s"], effects: [rename the ports]}
  etc/udev/rules.d/70-railyard-ports.rules: {check: [udevadm, verify, "%s"], effects: [rename the ports]}

effects:
  rename the ports: {reboot: true}
  restart networkd at boot: {reboot: true}
  reload systemd: {run: [systemctl, daemon-reload], when_idle: true}
  load the ports' sysctls: {run: [sysctl, --ignore, --load=/etc/sysctl.d/91-railyard-ports.conf], when_idle: true}
  reload networkd: {reload: systemd-networkd.service, when_idle: true}
  restart FRR: {restart: frr.service, when_idle: true}
  reload FRR: {reload: frr.service, when_idle: true}
  restart lldpd: {restart: lldpd.service}

services: [systemd-networkd.service, frr.service, lldpd.service]

drift: [files, packages, frr]
