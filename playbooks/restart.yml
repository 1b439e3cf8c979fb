---
- name: Gate
  ansible.builtin.import_playbook: gate.yml
  vars: {railyard_sliceable: true}

- name: Find the nodes to restart
  hosts: nodes:!unmanaged
  gather_facts: false
  become: true
  tags: [restart]
  pre_tasks:
    - name: Skip the nodes that are in order
      ansible.builtin.import_tasks: tasks/leave_out_if_in_order.yml
  tasks:
    - name: Ask each node
      ansible.builtin.import_role:
        name: railyard.cluster.restart
        tasks_from: survey

    - name: Collect those that are due
      ansible.builtin.group_by:
        key: railyard_restarting{{ '_singly' if restart_goes_singly else '' }}
      changed_when: false
      when: "'restart' in railyard_roles and (restart_is_due or restart_was_cut_short)"

# Ansible ends the run when a whole batch fails, so a change that keeps nodes from booting reaches no more of them.
- name: Restart them in batches, and finish their build
  hosts: railyard_restarting
  serial: "{{ railyard_batch | default(16) }}"
  gather_facts: false
  become: true
  tags: [restart]
  tasks:
    - name: Restart and finish
      ansible.builtin.import_tasks: tasks/restart_batch.yml

- name: Restart control, storage and login nodes and subnet managers that are in service, one at a time
  hosts: railyard_restarting_singly
  serial: 1
  gather_facts: false
  become: true
  tags: [restart]
  tasks:
    - name: Restart and finish
      ansible.builtin.import_tasks: tasks/restart_batch.yml

- name: Report
  hosts: nodes:!unmanaged
  gather_facts: false
  tags: [restart]
  tasks:
    - name: List the nodes that failed a stage  # noqa: run-once[task]
      ansible.builtin.debug:
        msg:
          left_out: "{{ ansible_play_hosts_all | difference(ansible_play_hosts) | sort }}"
      run_once: true
      when: ansible_play_hosts | length < ansible_play_hosts_all | length

    - name: Skip the nodes that are in order
      ansible.builtin.import_tasks: tasks/leave_out_if_in_order.yml

    - name: Fail the nodes that still wait for something
      ansible.builtin.import_role:
        name: railyard.cluster.restart
        tasks_from: report
