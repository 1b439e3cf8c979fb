---
# Why each file exists, for the review page. Under `serves`, an expression finds the lines that meet a requirement.
etc/frr/daemons: Chooses which of FRR's routing daemons run.
etc/frr/frr.conf:
  why: Announces the node's address to both frontend leaves over BGP, and takes its routes from them.
  serves:
    frontend.bandwidth: 'multipath-relax|remote-as'
etc/lldpd.d/railyard.conf: Has the node tell its neighbours its ports' names, for the cabling check.
etc/railyard/network.yml: Lists the packages for networking.
etc/sysctl.d/91-railyard-ports.conf: >-
  Spreads flows over both frontend leaves, and makes each port answer for its own address alone.
etc/systemd/network/05-railyard-NAME.network:
  why: Gives one port its address, MTU and routes.
  serves:
    frontend.roce: '^MTUBytes=9\d\d\d'
    fabric.rails: '^Name=rail'
etc/systemd/network/05-railyard-bond0-ports.network:
  why: Puts both frontend ports into the bond.
  serves:
    frontend.roce: '^MTUBytes=9\d\d\d'
etc/systemd/network/05-railyard-bond0.netdev:
  why: Creates the LACP bond to the pair of frontend leaves.
  serves:
    frontend.bandwidth: '^Mode='
etc/systemd/network/05-railyard-lo.network: >-
  Holds the node's service address, which stays reachable while either frontend port is up.
etc/systemd/networkd.conf.d/railyard.conf: Keeps systemd-networkd from removing FRR's routes.
etc/systemd/system/frr.service.d/railyard.conf: Makes sure that FRR starts with all its static routes and addresses.
etc/udev/rules.d/59-railyard-places.rules: >-
  Finds the place of each network card in the server, by which later rules know its ports.
etc/udev/rules.d/60-rdma-persistent-naming.rules: Names each RDMA device after its port.
etc/udev/rules.d/70-railyard-ports.rules: Names each port after its use, such as front0 or rail3p1.
