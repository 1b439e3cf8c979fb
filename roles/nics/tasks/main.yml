---
- name: Install DOCA
  railyard.cluster.packages:
    name: nics
    wanted: "{{ nics_wanted.packages }}"
    maintenance: "{{ railyard_maintenance | default(false) }}"

- name: Configure the RDMA modules, and install the program that resolves the cards' places
  railyard.cluster.config:
    role: nics

- name: Set up the cards
  ansible.builtin.import_tasks: firmware.yml
