---
- name: Restart the node if it is due
  ansible.builtin.import_role:
    name: railyard.cluster.restart
  vars:
    restart_asked: "{{ railyard_round == 1 and maintain_reboots | default(false) }}"

- name: Make sure that a reboot that was asked for is not skipped
  ansible.builtin.assert:
    that: restart_is_due
    fail_msg: "{{ restart_fixes | join(' ') }}"
    quiet: true
  when: railyard_round == 1 and maintain_reboots | default(false) and not ansible_check_mode

- name: Read the firmware settings again
  ansible.builtin.include_role:
    name: railyard.cluster.nics
    tasks_from: firmware
  when: "restart_is_due and 'nics' in railyard_roles and not ansible_check_mode"
