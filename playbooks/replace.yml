---
- name: Gate
  ansible.builtin.import_playbook: gate.yml

- name: Put a new device in the old one's place
  hosts: all
  gather_facts: false
  become: true
  any_errors_fatal: true
  vars:
    railyard_replacing: true
    railyard_erases_live: false
  tasks:
    - name: Ask for a confirmation
      ansible.builtin.import_tasks: tasks/need_confirmation.yml

    - name: Refuse a device that others run
      ansible.builtin.import_tasks: tasks/need_managed.yml

    - name: Make sure that it is one device, with its serial
      ansible.builtin.assert:
        that:
          - ansible_play_hosts_all | length == 1 and 'services_hosts' not in group_names
          - railyard_serial | default('') != ''
        fail_msg: >-
          Name one server or switch with --limit. Give -e railyard_serial=, and each MAC address that has changed:
          railyard_mac, railyard_bmc_mac and railyard_dpu_mac.
        quiet: true

    - name: Make sure that there is an installer
      ansible.builtin.import_tasks: tasks/need_installer.yml

    - name: Look for the old one
      ansible.builtin.import_tasks: tasks/find_login.yml
      when: railyard_roles != []

    - name: Refuse the controller
      ansible.builtin.import_tasks: tasks/refuse_controller.yml

    - name: Have a new server's image ready
      ansible.builtin.import_tasks: tasks/build_images.yml
      when: "'bmc' in railyard_roles"

    - name: Change its row of the sheet
      railyard.cluster.sheet_row:
        serial: "{{ railyard_serial }}"
        mac: "{{ railyard_mac | default(omit) }}"
        bmc_mac: "{{ railyard_bmc_mac | default(omit) }}"
        dpu_mac: "{{ railyard_dpu_mac | default(omit) }}"
        in_service: "{{ railyard_login.boot_id is defined }}"
      register: railyard_row

    - name: Revoke the old one's credential  # noqa: no-handler
      ansible.builtin.import_tasks: tasks/revoke_credential.yml
      when: railyard_row is changed

    - name: Read the sheet again
      ansible.builtin.meta: refresh_inventory

    - name: Give it its leases
      railyard.cluster.config:
        role: "{{ item }}"
      delegate_to: "{{ railyard_services_host }}"
      loop: [services, ztp]

    - name: Install a server
      ansible.builtin.import_tasks: tasks/install_batch.yml
      when: "'bmc' in railyard_roles and not (ansible_check_mode and railyard_row is changed)"

    - name: Trust a switch, once ZTP has brought it up
      ansible.builtin.import_tasks: tasks/trust_new_host_keys.yml
      when: "'switch' in railyard_roles and railyard_login is unreachable and not ansible_check_mode"

- name: Build a switch
  ansible.builtin.import_playbook: switches.yml

- name: Build a server
  ansible.builtin.import_playbook: site.yml

- name: Have a switch or a router report
  hosts: switches:edge_routers:!unmanaged
  gather_facts: false
  become: true
  roles:
    - role: railyard.cluster.exporters
      when: "'exporters' in railyard_roles"

- name: Test its cables
  ansible.builtin.import_playbook: cabling.yml

- name: Test a node, and return it
  ansible.builtin.import_playbook: release.yml
