---
- name: Gate
  ansible.builtin.import_playbook: gate.yml
  vars: {railyard_binds: false, railyard_resolves_all: true}

- name: Plan a change
  hosts: all
  gather_facts: false
  any_errors_fatal: true
  tags: [always]
  tasks:
    - name: Write the next bundle and its notice  # noqa: run-once[task]
      railyard.cluster.plan:
        dest: "{{ railyard_output | default(undef(hint='Name the folder for the next bundle: -e railyard_output=DIR')) }}"
        notice_date: "{{ railyard_notice_date | default('') | string }}"
      register: railyard_plan
      run_once: true

    - name: Say what changes  # noqa: run-once[task]
      ansible.builtin.debug:
        msg:
          changes: "{{ railyard_plan.table }}"
          notice: "{{ railyard_plan.dest }}/change.html"
      run_once: true
