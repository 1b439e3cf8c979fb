---
- name: Make sure that the devices were named, and that the erasure was confirmed
  ansible.builtin.assert:
    that:
      - ansible_limit is defined
      - railyard_named is subset(groups.all + groups | difference(['all']) | list) and railyard_named != []
      - railyard_confirm | default('') == railyard_cluster
    fail_msg: >-
      This erases what is on a device. Name each device or group with --limit, without patterns,
      and give -e railyard_confirm={{ railyard_cluster }}.
    quiet: true
  vars:
    railyard_named: "{{ ansible_limit | regex_replace('[,:] *[!&][^,:]*', '') | regex_findall('[^,: ]+') }}"
