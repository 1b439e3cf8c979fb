---
# Every playbook starts here. Ansible only warns about an inventory that fails to parse, and it skips a play
# on localhost under --limit, so this play's own host pattern is what fails.
# ansible-lint has no inventory at all, and only then does its railyard_linting count.
- name: Check the spec and the variables
  hosts: >-
    {{ 'all' if ('gpu_nodes' in groups and 'railyard_spec_refused' not in groups)
       or (railyard_linting is defined and not groups.all and not ansible_inventory_sources | select('exists') | list)
       else undef(hint='No cluster was designed. Correct the mistakes above, or give -i a .yml file in UTF-8 that has
       the line "plugin: railyard.cluster.spec".') }}
  gather_facts: false
  any_errors_fatal: true
  tasks:
    # A playbook whose own first task checks every role of every device imports this one with railyard_resolves_all: true.
    - name: Check the variables of every role  # noqa: run-once[task]
      railyard.cluster.gate:
      register: railyard_gate
      when: railyard_gate is not defined
      run_once: true
      tags: [always]

    # A playbook whose hosts need nothing of each other imports this one with railyard_sliceable: true.
    - name: Make sure that the inventory is whole  # noqa: run-once[task]
      ansible.builtin.fail:
        msg: >-
          The inventory lacks {{ ansible_facts.railyard_absent }} of the cluster's devices, as a slice of a job does, and this playbook
          needs them all. Fix: slice only the nodes playbook, and leave hosts out with a limit.
      when: ansible_facts.railyard_absent > 0 and not railyard_sliceable | default(false) | bool
      run_once: true
      tags: [always]

    # A playbook that writes no reviewed file imports this one with railyard_binds: false.
    - name: Check the run against the approved bundle  # noqa: run-once[task]
      ansible.builtin.include_tasks: tasks/approval.yml
      when: railyard_approved is defined and railyard_binds | default(true) | bool and railyard_approval is not defined
      run_once: true
      tags: [always]
