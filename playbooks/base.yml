---
- name: Gate
  ansible.builtin.import_playbook: gate.yml
  vars: {railyard_sliceable: true}

- name: Set up the operating system
  hosts: nodes:!unmanaged
  gather_facts: false
  become: true
  tags: [base]
  pre_tasks:
    - name: Skip the nodes that are in order
      ansible.builtin.import_tasks: tasks/leave_out_if_in_order.yml
  roles:
    - role: railyard.cluster.repositories
      when: "'repositories' in railyard_roles"
    - role: railyard.cluster.base
      when: "'base' in railyard_roles"
