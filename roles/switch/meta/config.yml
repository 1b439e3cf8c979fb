---
rules:
  - option: railyard_admins
    holds: railyard_admins | map(attribute='name') | select('system_account') | list == []
    fix: name no admin after a system account, such as www-data, nobody or slurm
  - option: railyard_admins
    holds: railyard_admins | map(attribute='keys') | sum(start=[]) | select('joined_keys') | list == []
    fix: give each key its own entry in the list
  - option: railyard_hostname, railyard_address
    holds: railyard_hostname is like('[a-z0-9-]+') and railyard_address is address
    fix: give the switch a name and a loopback address
  - option: switch_mtu
    holds: railyard_mtu <= switch_mtu <= 9216
    fix: write at least railyard_mtu, and at most 9216
  - option: switch_ports
    holds: switch_ports | reject('mapping') | list == []
    fix: give each port as a mapping
  - option: switch_announced, switch_protected, switch_ssh_sources, railyard_syslog_servers
    holds: >-
      (switch_announced + switch_protected + switch_ssh_sources + railyard_syslog_servers) | reject('address') | list == []
    fix: list IP prefixes or addresses
  - option: switch_os
    holds: switch_os != 'sonic' or not switch_vlans
    fix: use cumulus or linux for a switch with VLANs
  - option: switch_evpn
    holds: not switch_evpn or (switch_os == 'cumulus' and switch_mtu >= railyard_mtu + 50)
    fix: use Cumulus Linux, with a switch_mtu that has room for the 50 bytes of VXLAN
  - option: railyard_roce_priority, railyard_cnp_priority
    holds: switch_os == 'linux' or (railyard_roce_priority, railyard_cnp_priority) == (3, 6)
    fix: keep 3 and 6, for which Cumulus Linux and SONiC have their buffers and queues
  - option: railyard_bgp_authentication
    holds: switch_os != 'sonic' or not railyard_bgp_authentication
    fix: switch it off for SONiC switches, which would log the password and then fail to apply it
  - option: switch_bfd_ms
    holds: 50 <= switch_bfd_ms <= 60000
    fix: write 50 to 60000
  - option: switch_rollback_seconds
    holds: switch_rollback_seconds > switch_settle_seconds + switch_check_seconds
    fix: write more than switch_settle_seconds and switch_check_seconds together

files:
  etc/nvue.d/startup.yaml: {secrets: [railyard_bgp_password, switch_password_hash]}
  # The rest is the Linux back end.
  etc/frr/daemons: {mode: "0640", owner: frr, check: [sh, -n, "%s"], effects: [restart FRR]}
  etc/frr/frr.conf:
    mode: "0640"
    owner: frr
    check: [vtysh, --dryrun, --inputfile, "%s"]
    effects: [reload FRR]
    secrets: [railyard_bgp_password]
  etc/lldpd.d/railyard.conf: {effects: [restart lldpd]}
  etc/nftables.conf: {check: [nft, --check, --file, "%s"], effects: [load the ACLs], live: nftables}
  etc/railyard/relay.conf: {check: [dnsmasq, --test, --conf-file=%s], effects: [restart the relay]}
  etc/rsyslog.d/railyard.conf: {check: [rsyslogd, -N1, -f, "%s"], effects: [restart rsyslog]}
  etc/sysctl.d/91-railyard-switch.conf: {effects: [load the sysctls], live: sysctl}
  etc/systemd/network/05-railyard-NAME.netdev: {each: switch_vlans, effects: [reload networkd]}
  etc/systemd/network/05-railyard-NAME.network: {each: switch_vlans, effects: [reload networkd]}
  etc/systemd/network/05-railyard-NAME-ports.network: {each: switch_vlans, effects: [reload networkd]}
  etc/systemd/network/05-railyard-routed.network: {effects: [reload networkd]}
  etc/systemd/system/frr.service.d/railyard.conf: {effects: [reload systemd]}
  usr/local/sbin/railyard-ports: {mode: "0755", check: [sh, -n, "%s"], effects: [set the ports up]}

effects:
  reload systemd: {run: [systemctl, daemon-reload]}
  load the ACLs: {run: [nft, --file, /etc/nftables.conf]}
  load the sysctls: {run: [sysctl, --load=/etc/sysctl.d/91-railyard-switch.conf]}
  set the ports up: {restart: railyard-ports.service}
  reload networkd: {reload: systemd-networkd.service}
  restart FRR: {restart: frr.service}
  reload FRR: {reload: frr.service}
  restart lldpd: {restart: lldpd.service}
  restart the relay: {restart: railyard-relay.service}
  restart rsyslog: {restart: rsyslog.service}

services: [nftables.service, systemd-networkd.service, frr.service, lldpd.service, rsyslog.service]

# High where ports or sessions that are in service go down.
impacts:
  - {file: etc/nvue.d/startup.yaml, effect: reload, risk: medium}
  - {file: etc/nvue.d/startup.yaml, lines: "breakout:", effect: restart, risk: high}  # Of switchd.
  - {file: etc/nvue.d/startup.yaml, lines: " (password|roce|adaptive-routing|memory-percent):", effect: reload, risk: high}
  - {file: etc/nvue.d/startup.yaml, replaced: " (mtu|speed|autonomous-system):", effect: reload, risk: high}
  - {file: etc/railyard/config_db.json, effect: reload, risk: medium}
  - {file: etc/railyard/config_db.json, replaced: '"(mtu|speed|asn|local_asn|pfc_enable)"', effect: reload, risk: high}
  - {file: etc/nftables.conf, effect: reload, risk: medium}
  - {file: etc/frr/frr.conf, effect: reload, risk: medium}
  - {file: etc/frr/frr.conf, lines: "^router bgp| password ", effect: reload, risk: high}
  - {file: etc/frr/daemons, effect: restart, risk: high}
  - {file: usr/local/sbin/railyard-ports, replaced: ".", effect: restart, risk: high}

drift: [switch, packages, frr]
