---
# Why each file exists, for the review page. Under `serves`, an expression finds the lines that meet a requirement.
etc/fort/railyard/NAME.tal:
  why: Locates the trust anchor of one regional registry for the RPKI validator.
  serves:
    edge.rpki: '^(https|rsync):'
etc/frr/daemons:
  why: Chooses which of FRR's routing daemons run.
  serves:
    edge.failover: '^(bgpd|bfdd)=yes'
etc/frr/frr.conf:
  why: >-
    Sets up the router's BGP sessions with the transits, the scrubber, the other router and the frontend, and their
    filters.
  serves:
    edge.transit: 'route-map (FROM|TO)-TRANSIT\S* (in|out)'
    edge.failover: 'neighbor \S+ bfd|(transmit|receive)-interval'
    edge.rpki: 'rpki (cache|invalid)'
    edge.own_space: '^router bgp|^  network '
    edge.ddos: 'route-map TO-SCRUBBER\S* out'
etc/modules-load.d/railyard-edge.conf: Loads connection tracking early, so that its kernel parameters can be set.
etc/nftables.conf:
  why: Holds the router's firewall, its NAT and the forwarding of public services.
  serves:
    edge.own_space: 'snat ip to'
    edge.flows: 'log group 5'
etc/pmacct/railyard.conf:
  why: Exports sampled flow records to the collector.
  serves:
    edge.flows: '_receiver:|_sampling_rate:'
etc/railyard/edge-peers.json: >-
  Tells Railyard's programs on the router which peers are transits, scrubbers and the other router.
etc/railyard/edge.yml:
  why: Lists the router's packages, and the prefixes that it announces once their ROAs allow it.
  serves:
    edge.own_space: '^  (origin|prefixes):'
    edge.rpki: '^  caches:'
etc/sysctl.d/91-railyard-edge.conf: Turns forwarding on, and sets the kernel's parameters for routing.
etc/systemd/networkd.conf.d/railyard.conf: Keeps systemd-networkd from removing FRR's routes and the firewall's rules.
etc/systemd/system/fort.service.d/railyard.conf:
  why: Runs FORT, which validates the RPKI's ROAs on the router.
  serves:
    edge.rpki: '^ExecStart=.'
etc/systemd/system/frr.service.d/railyard.conf: Makes sure that FRR starts with all its static routes and addresses.
etc/systemd/system/railyard-announce.service: Restores what the router announces when it starts.
etc/systemd/system/railyard-diversions.service:
  why: Gives a diverted prefix back to the transits when the scrubber cannot carry it.
  serves:
    edge.ddos: '^ExecStart=.'
etc/systemd/system/railyard-failover.service:
  why: Lets the firewall's marks choose the way out during a failover.
  serves:
    edge.failover: '^ExecStart=.'
etc/systemd/system/railyard-flows.service:
  why: Runs the exporter of flow records.
  serves:
    edge.flows: '^ExecStart=.'
etc/systemd/system/railyard-ports.service: Names the router's ports and brings them up at boot.
etc/systemd/system/railyard-rpki-watch.service: Keeps FRR's routes in step with the RPKI caches.
etc/systemd/system/stayrtr.service.d/railyard.conf:
  why: Serves the validated ROAs to both routers.
  serves:
    edge.rpki: '^ExecStart=.'
usr/local/sbin/railyard-pci: Prints the PCI address of a card's place.
usr/local/sbin/railyard-ports: Names the router's ports and brings them up.
etc/pmacct/railyard-unsolicited.conf: Sends samples of the packets that nobody has asked for to the services host, which detects attacks.
etc/railyard/edge-attacks.json: Lists the prefixes that are diverted by themselves when they are attacked.
etc/systemd/system/railyard-attacks.service: Asks the hub for attacks, and diverts their prefixes to the scrubber.
etc/systemd/system/railyard-unsolicited.service: Runs the export of unsolicited packets.
