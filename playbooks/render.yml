---
- name: Gate
  ansible.builtin.import_playbook: gate.yml
  vars: {railyard_binds: false, railyard_resolves_all: true}

- name: Render the bundle
  hosts: all
  gather_facts: false
  any_errors_fatal: true
  tags: [always]
  tasks:
    - name: Write every device's files, the inventory and the manifest  # noqa: run-once[task]
      railyard.cluster.render:
        dest: "{{ railyard_output | default('bundle') }}"
      register: railyard_bundle
      run_once: true

    - name: Say what is in it  # noqa: run-once[task]
      ansible.builtin.debug:
        msg:
          bundle: "{{ railyard_bundle.dest }}: {{ railyard_bundle.files }} files for {{ railyard_bundle.devices }} devices"
          summary: "{{ railyard_bundle.summary }}"
          notes: "{{ railyard_bundle.notes }}"
      run_once: true
