---
- name: Find the cards that have no stated address
  railyard.cluster.pci_places:
    cards: "{{ nics_options.railyard_cards }}"
    rails: "{{ nics_options.railyard_rails }}"
    management: "{{ nics_options.railyard_management_pci }}"
  register: nics_places

- name: Bring the firmware settings to their wanted state
  railyard.cluster.nic_firmware:
    cards: "{{ nics_wanted.cards }}"
    addresses: "{{ nics_places.addresses }}"
