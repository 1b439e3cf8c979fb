---
rules:
  - option: railyard_hostname, railyard_address
    holds: railyard_hostname is like('[a-z0-9-]+') and railyard_address is address
    fix: give the router a name and a loopback address
  - option: edge_bogons, edge_prefixes, edge_inside_prefixes, edge_divertible
    holds: (edge_bogons + edge_prefixes + edge_inside_prefixes + edge_divertible) | reject('prefix') | list == []
    fix: list prefixes without host bits, in their shortest form, such as 192.0.2.0/24 and 2001:db8::/32
  - option: edge_bogon_paths
    holds: edge_bogon_paths | reject('like', '[0-9_^|,{}()\\[\\]$*+.?-]+') | list == []
    fix: list regular expressions over AS numbers, such as _23456_
  - option: edge_ssh_sources
    holds: edge_ssh_sources | select('address') | select('ipv', 4) | list == edge_ssh_sources
    fix: list IPv4 addresses or prefixes
  - option: edge_signed, edge_ttl_security
    holds: (edge_signed + (edge_ttl_security or [])) | reject('in', edge_providers) | list == []
    fix: list the names of transits or of the scrubbing provider, as the spec gives them
  - option: edge_sessions
    holds: edge_sessions | selectattr('kind', '==', 'router') | list != []
    fix: add the session with the other router
  - option: edge_port_pci
    holds: edge_port_pci.values() | reject('pci_function') | list == []
    fix: give each port a PCI address in quotes, such as "0000:41:00.1"
  - option: edge_rpki_caches, edge_flow_collector
    holds: (edge_rpki_caches + [edge_flow_collector]) | select | reject('like', '[\\w.:\\[\\]-]+:\\d+') | list == []
    fix: write a host and a port, such as 192.0.2.53:3323
  - option: edge_trust_anchors
    holds: >-
      edge_trust_anchors | length > 0
      and edge_trust_anchors | map(attribute='name') | select('like', '[a-z0-9-]+') | unique | list | length == edge_trust_anchors | length
    fix: list one or more, each with its own name in lower case
  - option: edge_trust_anchors
    holds: >-
      edge_trust_anchors | rejectattr('uris') | list == []
      and edge_trust_anchors | sum('uris', []) | reject('like', '(https|rsync)://\\S+') | list == []
      and edge_trust_anchors | rejectattr('key', 'like', '[A-Za-z0-9+/= ]+') | list == []
    fix: give each the https or rsync URIs and the base64 key from its TAL file
  - option: edge_bfd_ms
    holds: 50 <= edge_bfd_ms <= 20000
    fix: write 50 to 20000, which keeps a failover within the minute
  - option: edge_way_out_length
    holds: 1 <= edge_way_out_length <= 24
    fix: write 1 to 24
  - option: edge_outside_mtu
    holds: 1280 <= edge_outside_mtu <= railyard_mtu
    fix: write 1280 to railyard_mtu
  - option: edge_flow_sampling, edge_prefix_limit, edge_prefix_limit6
    holds: "[edge_flow_sampling, edge_prefix_limit, edge_prefix_limit6] | min >= 1"
    fix: write 1 or more
  - option: edge_flows_to_services, edge_automatic_diversion
    holds: >-
      not (edge_flows_to_services or edge_automatic_diversion)
      or (railyard_services_address is address and railyard_management_address is address)
    fix: give railyard_services_address and railyard_management_address
  - option: edge_rpki_watch_seconds
    holds: edge_rpki_watch_seconds >= 1
    fix: write 1 or more
  - option: edge_rpki_validation_seconds
    holds: 1 <= edge_rpki_validation_seconds <= 3600
    fix: write 1 to 3600, since a result is used for two hours
  - option: edge_rollback_seconds
    holds: edge_rollback_seconds > edge_settle_seconds + edge_check_seconds
    fix: write more than edge_settle_seconds and edge_check_seconds together

files:
  etc/fort/railyard/NAME.tal: {each: edge_trust_anchors, effects: [restart the validator]}
  etc/frr/daemons: {mode: "0640", owner: frr, check: [sh, -n, "%s"], effects: [restart FRR]}
  etc/frr/frr.conf:
    mode: "0640"
    owner: frr
    check: [vtysh, --dryrun, --inputfile, "%s"]
    effects: [reload FRR]
    secrets: [railyard_bgp_password, edge_passwords]
  etc/nftables.conf: {check: [nft, --check, --file, "%s"], effects: [load the firewall], live: nftables}
  etc/pmacct/railyard.conf: {effects: [restart the flow export]}
  etc/pmacct/railyard-unsolicited.conf: {effects: [restart the export of unsolicited packets]}
  etc/railyard/edge-attacks.json: {check: [python3, -m, json.tool, "%s"], effects: [restart the response to attacks]}
  etc/railyard/edge-peers.json: {check: [python3, -m, json.tool, "%s"]}
  etc/sysctl.d/91-railyard-edge.conf: {effects: [load the sysctls], live: sysctl}
  etc/systemd/networkd.conf.d/railyard.conf: {effects: [restart networkd]}
  etc/systemd/system/fort.service.d/railyard.conf: {effects: [reload systemd, restart the validator]}
  etc/systemd/system/frr.service.d/railyard.conf: {effects: [reload systemd]}
  etc/systemd/system/railyard-announce.service: {effects: [reload systemd]}
  etc/systemd/system/railyard-attacks.service: {effects: [reload systemd, restart the response to attacks]}
  etc/systemd/system/railyard-diversions.service: {effects: [reload systemd, restart the diversion watch]}
  etc/systemd/system/railyard-failover.service: {effects: [reload systemd]}
  etc/systemd/system/railyard-flows.service: {effects: [reload systemd, restart the flow export]}
  etc/systemd/system/railyard-ports.service: {effects: [reload systemd]}
  etc/systemd/system/railyard-rpki-watch.service: {effects: [reload systemd, restart the RPKI watch]}
  etc/systemd/system/railyard-unsolicited.service: {effects: [reload systemd, restart the export of unsolicited packets]}
  etc/systemd/system/stayrtr.service.d/railyard.conf: {effects: [reload systemd, stop the RPKI cache, restart the validator]}
  usr/local/sbin/railyard-pci: {mode: "0755", check: [sh, -n, "%s"]}
  usr/local/sbin/railyard-ports: {mode: "0755", check: [sh, -n, "%s"], effects: [set the ports up, restart FRR]}

program:
  modules: [edge/announcements, edge/diversion_watch, edge/rpki_validator, edge/rpki_watch, hardware/places, operations/attack_response]
  effects: [restart the validator, restart the RPKI watch, restart the diversion watch, restart the response to attacks]

effects:
  reload systemd: {run: [systemctl, daemon-reload]}
  load the firewall: {run: [nft, --file, /etc/nftables.conf]}
  load the sysctls: {run: [sysctl, --load=/etc/sysctl.d/91-railyard-edge.conf]}
  restart networkd: {restart: systemd-networkd.service}
  set the ports up: {run: [/usr/local/sbin/railyard-ports]}
  stop the RPKI cache: {run: [systemctl, stop, stayrtr.service]}  # The validator starts it again.
  restart the validator: {restart: fort.service}
  restart FRR: {restart: frr.service}
  reload FRR: {reload: frr.service}
  restart the RPKI watch: {restart: railyard-rpki-watch.service}
  restart the diversion watch: {restart: railyard-diversions.service}
  restart the flow export: {restart: railyard-flows.service}
  restart the export of unsolicited packets: {restart: railyard-unsolicited.service}
  restart the response to attacks: {restart: railyard-attacks.service}

services: [nftables.service, frr.service]
services_when:
  fort.service: not edge_rpki_caches
  stayrtr.service: not edge_rpki_caches

impacts:
  - {file: etc/railyard/edge.yml, key: announcements, effect: reload, risk: high}
  - {file: etc/nftables.conf, effect: reload, risk: medium}
  - {file: etc/frr/frr.conf, effect: reload, risk: medium}
  - file: etc/frr/frr.conf  # These reset sessions, so the router hands its traffic over first.
    lines: '^(router bgp| bgp router-id| rpki cache| ip(v6)? address| +neighbor \S+ (remote-as|local-as|password|timers \d|bfd$|activate|update-source))'
    effect: drain
  - {file: etc/frr/daemons, effect: drain}
  - {file: usr/local/sbin/railyard-ports, effect: drain}

drift: [files, packages, frr, announcements]
