---
- name: Gate
  ansible.builtin.import_playbook: gate.yml
  vars: {railyard_binds: false}

- name: Check the request
  hosts: all:!planned_nodes
  gather_facts: false
  become: true
  any_errors_fatal: true
  module_defaults: &defaults
    railyard.cluster.erasure_certificate:
      dest: "{{ railyard_output | default(railyard_cluster ~ '-erasure') | expanduser | realpath }}"
  tasks:
    - name: Ask for a confirmation
      ansible.builtin.import_tasks: tasks/need_confirmation.yml

    - name: Make sure that the certificate can be written  # noqa: run-once[task]
      railyard.cluster.erasure_certificate:
      delegate_to: "{{ railyard_services_host }}"
      run_once: true

- name: Prepare the servers
  hosts: &servers nodes:edge_routers:!planned_nodes:!foreign_routers
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Make sure that there is an installer
      ansible.builtin.import_tasks: tasks/need_installer.yml

    - name: Find the servers that run
      ansible.builtin.import_tasks: tasks/find_login.yml
      when: "'unmanaged' not in group_names"

    - name: Refuse to erase the controller
      ansible.builtin.import_tasks: tasks/refuse_controller.yml

    - name: Build the installer  # noqa: run-once[task]
      railyard.cluster.images:
        hosts: "{{ ansible_play_hosts }}"
        installer_only: true
      delegate_to: "{{ railyard_services_host }}"
      register: railyard_images
      run_once: true

    # All of them first, since a node can be drained only while its scheduler runs.
    - name: Drain the nodes, and wait for their jobs
      ansible.builtin.import_role:
        name: railyard.cluster.drain
      vars:
        drain_owner: erase
        drain_reason: it is being erased
      when: railyard_login.boot_id is defined and 'drain' in railyard_roles and not railyard_undrained | default(false) | bool

- name: Erase the servers, in batches
  hosts: *servers
  serial: "{{ railyard_batch | default(16) }}"
  gather_facts: false
  become: true
  module_defaults: *defaults
  tasks:
    - name: Go on after a failure
      block:
        - name: Erase every drive, and remove the customer from the BMC and the BlueField
          railyard.cluster.bmc:
            step: erase
            installer: "{{ railyard_images.installer }}"
            drained: "{{ railyard_login.boot_id is defined }}"
            logs_in: "{{ railyard_login.boot_id is defined }}"
            uuid: "{{ railyard_login.uuid | default(none) or omit }}"
          delegate_to: "{{ railyard_services_host }}"
          register: railyard_erased

        - name: Revoke its credential
          ansible.builtin.import_tasks: tasks/revoke_credential.yml
      rescue:
        - name: Keep the cause
          ansible.builtin.import_tasks: tasks/keep_cause.yml

    - name: Add them to the certificate  # noqa: run-once[task]
      railyard.cluster.erasure_certificate:
        hosts: "{{ ansible_play_batch }}"
      delegate_to: "{{ railyard_services_host }}"
      run_once: true

# Only at the end of a contract, since these devices then forget whose approval a change needs.
- name: Remove the customer from the switches and the services host
  hosts: switches:services_hosts
  gather_facts: false
  become: true
  module_defaults: *defaults
  tasks:
    - name: Find out what is left to erase  # noqa: run-once[task]
      railyard.cluster.erasure_certificate:
      delegate_to: "{{ railyard_services_host }}"
      register: railyard_certificate
      run_once: true

    - name: Say what they wait for  # noqa: run-once[task]
      ansible.builtin.debug:
        msg: >-
          The switches and the services host stay as they are until every server is erased.
          {{ railyard_certificate.servers_left | length }} are left, such as {{ railyard_certificate.servers_left[0] }}.
      when: railyard_certificate.servers_left != []
      run_once: true

    - name: Leave out those that must wait, or are done
      ansible.builtin.meta: end_host
      when: railyard_certificate.servers_left != [] or inventory_hostname not in railyard_certificate.others_left

    - name: Go on after a failure
      block:
        - name: Delete what they keep of the customer
          railyard.cluster.tenant_data:
            services_host: "{{ 'services_hosts' in group_names }}"
          register: railyard_emptied
          ignore_unreachable: true
      rescue:
        - name: Keep the cause
          ansible.builtin.import_tasks: tasks/keep_cause.yml

    - name: Add them to the certificate  # noqa: run-once[task]
      railyard.cluster.erasure_certificate:
        hosts: "{{ ansible_play_batch }}"
      delegate_to: "{{ railyard_services_host }}"
      run_once: true

- name: Report
  hosts: all:!planned_nodes
  gather_facts: false
  become: true
  module_defaults: *defaults
  tasks:
    - name: Read the certificate  # noqa: run-once[task]
      railyard.cluster.erasure_certificate:
      delegate_to: "{{ railyard_services_host }}"
      register: railyard_certificate
      run_once: true

    - name: Give its verdict  # noqa: run-once[task]
      ansible.builtin.debug:
        msg: "{{ railyard_certificate.heading }}"
      when: not ansible_check_mode
      run_once: true

    - name: Fail the devices that are not erased
      ansible.builtin.fail:
        msg: "{{ railyard_failure | default(railyard_certificate.faults[inventory_hostname] | join(' ')) }}"
      when: >-
        railyard_failure is defined or (inventory_hostname in railyard_certificate.faults and not ansible_check_mode)
