---
- name: Gate
  ansible.builtin.import_playbook: gate.yml
  vars: {railyard_sliceable: true}

- name: Set up the networks
  hosts: nodes:!unmanaged
  gather_facts: false
  become: true
  tags: [networks]
  pre_tasks:
    - name: Skip the nodes that are in order
      ansible.builtin.import_tasks: tasks/leave_out_if_in_order.yml
  roles:
    - role: railyard.cluster.subnet_manager
      when: "'subnet_manager' in railyard_roles"
    - role: railyard.cluster.network
      when: "'network' in railyard_roles"
    - role: railyard.cluster.roce
      when: "'roce' in railyard_roles"
