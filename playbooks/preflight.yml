---
- name: Gate
  ansible.builtin.import_playbook: gate.yml
  vars: {railyard_sliceable: true}

- name: Check the nodes
  hosts: nodes:!unmanaged
  gather_facts: false
  become: true
  tags: [preflight]
  pre_tasks:
    - name: Skip the nodes that are in order
      ansible.builtin.import_tasks: tasks/leave_out_if_in_order.yml
  roles:
    - role: railyard.cluster.preflight
      when: "'preflight' in railyard_roles"
