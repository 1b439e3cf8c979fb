---
# Why each file exists, for the review page. Under `serves`, an expression finds the lines that meet a requirement.
etc/frr/daemons: Chooses which of FRR's routing daemons run.
etc/frr/frr.conf: Sets up the switch's addresses, BGP sessions and route filters.
etc/lldpd.d/railyard.conf: Has the switch tell its neighbours its ports' names, for the cabling check.
etc/nftables.conf: Holds the ACLs that protect the switch and the management networks.
etc/nvue.d/startup.yaml:
  why: "Is the whole configuration of a Cumulus Linux switch: its ports, routing, QoS, ACLs and logins."
  serves:
    frontend.roce: '^ +(roce:|mode: lossless)'
    oob.audit: '^      (GUARD|SSH_SOURCES):$'
    fabric.rails: 'description: \S+ rail'
etc/railyard/config_db.json:
  why: "Is the whole configuration of a SONiC switch: its ports, routing, QoS and ACLs."
  serves:
    fabric.rails: '"description": "\S+ rail'
etc/railyard/relay.conf: Relays DHCP from the out-of-band subnets to the services host.
etc/railyard/switch.yml: Lists the packages of a switch that runs plain Linux.
etc/rsyslog.d/railyard.conf: Sends the switch's logs to the syslog servers.
etc/sysctl.d/91-railyard-switch.conf: Turns forwarding on, and sets the kernel's parameters for routing.
etc/systemd/network/05-railyard-NAME-ports.network: Puts ports into one VLAN.
etc/systemd/network/05-railyard-NAME.netdev: Creates the bridge of one VLAN.
etc/systemd/network/05-railyard-NAME.network: Brings the bridge of one VLAN up.
etc/systemd/network/05-railyard-routed.network: Brings the routed ports up, with their MTU.
etc/systemd/system/frr.service.d/railyard.conf: Makes sure that FRR starts with all its static routes and addresses.
etc/systemd/system/railyard-ports.service: Sets the switch's ports up at boot.
etc/systemd/system/railyard-relay.service: Runs the DHCP relay.
usr/local/sbin/railyard-ports: Sets the ports up in the switch's hardware.
