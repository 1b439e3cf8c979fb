---
- name: Gate
  ansible.builtin.import_playbook: gate.yml
  vars: {railyard_sliceable: true}

- name: Set up storage
  hosts: nodes:!unmanaged
  gather_facts: false
  become: true
  tags: [storage]
  pre_tasks:
    - name: Skip the nodes that are in order
      ansible.builtin.import_tasks: tasks/leave_out_if_in_order.yml
  roles:
    - role: railyard.cluster.storage
      when: "'storage' in railyard_roles"
