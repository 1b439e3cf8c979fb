# yaml-language-server: $schema=../../docs/spec.schema.json
# A spec that release 0.1.0 accepts.
---
plugin: railyard.cluster.spec
name: lab
gpu_nodes: 2
grow_to: 3
switch_os: linux
cpu_nodes: 1
control_nodes: 3
storage: {nodes: 0}
scheduler: slurm
slurm:
  shared_state: /srv/shared/slurm
  repository: http://10.4.0.2/slurm/pool
  repository_key: http://10.4.0.2/slurm/key.asc
  packages: distribution
os: debian-13
domain: lab.example
dns_servers: [10.4.0.2]
ntp_servers: [10.4.0.2]
syslog_servers: [10.4.0.2]

mirrors:  # On the services host.
  os: http://10.4.0.2/debian
  cuda: http://10.4.0.2/cuda
  doca: http://10.4.0.2/doca
  container_toolkit: http://10.4.0.2/toolkit

servers:  # Containers see the CPUs and memory of the machine that they share.
  gpu: {threads: 1, sockets: 1, threads_per_core: 1, memory_gb: 2}
  cpu: {threads: 1, threads_per_core: 1, memory_gb: 4}
  control: {threads: 1, memory_gb: 2}

deviations:
  - {number: 1, requirement: gpu.cpu, reason: The nodes are containers on one machine}
  - {number: 2, requirement: gpu.memory, reason: The nodes are containers on one machine}
  - {number: 3, requirement: cpu.node, reason: The nodes are containers on one machine}
  - {number: 4, requirement: control.node, reason: The nodes are containers on one machine}
  - {number: 5, requirement: cpu.ratio, reason: One is enough to test}
  - {number: 6, requirement: control.count, reason: Three make a quorum}
  - {number: 7, requirement: storage.nodes, reason: The lab has no storage}

edge:
  asn: 64500
  prefixes: [203.0.112.0/23, "2001:db8:c::/48"]
  rpki: {caches: ["10.4.0.27:3323"]}
  flows: {collector: "10.4.0.27:4739"}
  transits:
    - {name: north, asn: 64501, local: 198.51.100.1/31, peer: 198.51.100.0, local6: "2001:db8:f::1/127", peer6: "2001:db8:f::"}
    - name: south
      asn: 64502
      local: 198.51.100.3/31
      peer: 198.51.100.2
      local6: 2001:db8:f::3/127
      peer6: 2001:db8:f::2
      blackhole_community: "64502:666"
  scrubbing:
    name: scrubber
    asn: 64503
    prefixes: [203.0.112.0/24]
    circuits:
      - {local: 198.51.100.5/31, peer: 198.51.100.4}
      - {local: 198.51.100.7/31, peer: 198.51.100.6}
  services:
    - {public: 203.0.112.80, port: 80, to: 10.1.128.1, to_port: 8080}
