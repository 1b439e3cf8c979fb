---
- name: Gate
  ansible.builtin.import_playbook: gate.yml

- name: Check the request
  hosts: nodes:edge_routers:!inactive_nodes
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Ask for a confirmation
      ansible.builtin.import_tasks: tasks/need_confirmation.yml

    - name: Refuse a device that others run
      ansible.builtin.import_tasks: tasks/need_managed.yml

    - name: Make sure that there is an installer
      ansible.builtin.import_tasks: tasks/need_installer.yml

    - name: Make sure that someone could log in afterwards
      ansible.builtin.assert:
        that: hostvars[railyard_services_host].railyard_admins | default([]) != []
        fail_msg: "admins: is empty. Fix: add one with a key to the spec, and run services."
        quiet: true

    - name: Find the servers that run
      ansible.builtin.import_tasks: tasks/find_login.yml

    # Without a login, `install` could take the controller for a blank server.
    - name: Refuse to erase or restart the controller
      ansible.builtin.import_tasks: tasks/refuse_controller.yml
      when: >-
        railyard_reinstall | default(false) | bool or railyard_allow_reboot | default(false) | bool
        or railyard_login is unreachable

    - name: Make sure that a quorum and a router remain  # noqa: run-once[task]
      ansible.builtin.assert:
        that: >-
          ansible_play_hosts | intersect(groups[item]) | map('extract', hostvars, 'railyard_login')
          | selectattr('roles', 'defined') | selectattr('roles') | list | length < 2
        fail_msg: This would erase several {{ item }} that are in service. Reinstall one at a time.
        quiet: true
      loop: [control_nodes, storage_nodes, edge_routers]
      run_once: true
      when: railyard_reinstall | default(false) | bool

    - name: Make sure that the cluster can do without it
      ansible.builtin.import_tasks: tasks/need_peers.yml
      when: railyard_reinstall | default(false) | bool and railyard_login.roles | default([]) != []

    - name: Have the images ready before any server is touched
      ansible.builtin.import_tasks: tasks/build_images.yml

- name: Install the operating system, in batches
  hosts: nodes:edge_routers:!inactive_nodes
  # Blank servers have nothing to lose, and each batch would wait for two more starts of the firmware.
  serial: "{{ railyard_batch | default(16 if railyard_reinstall | default(false) | bool else '100%') }}"
  gather_facts: false
  become: true
  vars:
    railyard_erases_live: "{{ railyard_reinstall | default(false) | bool and railyard_login is reachable }}"
  tasks:
    - name: Erase no more systems once one has failed
      ansible.builtin.import_tasks: tasks/stop_after_failure.yml
      when: railyard_reinstall | default(false) | bool

    # Ansible would end the run after a batch in which every server fails, such as a rack that has not come yet.
    - name: Go on after a failure
      block:
        - name: Install one batch
          ansible.builtin.import_tasks: tasks/install_batch.yml

        - name: Count the server as done
          ansible.builtin.group_by:
            key: railyard_maintained
          changed_when: false
      rescue:
        - name: Keep the cause
          ansible.builtin.import_tasks: tasks/keep_cause.yml

- name: Leave the others out of the build
  hosts: nodes:edge_routers:!inactive_nodes
  gather_facts: false
  tasks:
    - name: Fail the servers that were not installed
      ansible.builtin.assert:
        that: "'railyard_maintained' in group_names"
        fail_msg: "{{ railyard_failure | default('It was not begun, because another server has failed.') }}"
        quiet: true

- name: Build
  ansible.builtin.import_playbook: site.yml

- name: Resume
  ansible.builtin.import_playbook: plays/resume_installed.yml
