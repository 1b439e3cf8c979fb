---
- name: Set up the BMC
  railyard.cluster.bmc:
    step: configure
  delegate_to: "{{ railyard_services_host }}"

- name: Drain no node that the installer would refuse
  ansible.builtin.assert:
    that: railyard_identity.serial is defined and railyard_identity.mac is defined
    fail_msg: >-
      sheet: lacks the serial or the MAC of {{ inventory_hostname }}, so Railyard cannot tell that this is the right
      server, and has erased nothing. Fix: add both, and run services.
    quiet: true
  when: railyard_erases_live

- name: Drain a node that is to be erased
  ansible.builtin.import_role:
    name: railyard.cluster.drain
  vars:
    drain_owner: install
    drain_reason: it is being installed anew
  when: railyard_erases_live and 'drain' in railyard_roles

- name: Run the installer
  railyard.cluster.bmc:
    step: install
    image: "{{ railyard_images.of_host[inventory_hostname] | default(omit) }}"
    installer: "{{ railyard_images.installer | default(omit) }}"
    drained: "{{ railyard_erases_live }}"
    logs_in: "{{ railyard_login.boot_id is defined }}"
    holds: "{{ drain_record.holds | default([]) }}"
    uuid: "{{ railyard_login.uuid | default(none) or omit }}"
  delegate_to: "{{ railyard_services_host }}"
  register: railyard_install

- name: Revoke the credential of a system that was erased
  ansible.builtin.import_tasks: revoke_credential.yml
  when: railyard_install.installs

- name: Say which servers were left alone
  ansible.builtin.debug:
    msg: It has a system. To erase that, add -e railyard_reinstall=true.
  when: not railyard_install.installs and not railyard_replacing | default(false) | bool

- name: Make sure that a replacement that was left alone can be built
  ansible.builtin.assert:
    that: railyard_install.installs or railyard_install.fresh or railyard_login is reachable
    fail_msg: >-
      A server with this serial has had a system, but it gives no answer.
      Fix: power it on, or after a change of its boot disk add -e railyard_reinstall=true.
    quiet: true
  when: railyard_replacing | default(false) | bool

- name: Prepare the new system for its build
  when: not ansible_check_mode and railyard_install.fresh
  block:
    - name: Trust it
      ansible.builtin.import_tasks: trust_new_host_keys.yml
      when: railyard_install.installs or railyard_login is unreachable

    - name: Give it the holds that the old one had
      railyard.cluster.hold:
        owner: "{{ item.owner }}"
        by: "{{ item.by }}"
        reason: "{{ item.reason }}"
      loop: "{{ railyard_install.holds | default([]) }}"

    - name: Keep a new server out until it has been tested
      railyard.cluster.hold:
        owner: quarantine
        by: "{{ ansible_facts.railyard_by }}"
        reason: it is new, and not tested yet
      when: railyard_replacing | default(false) | bool and 'drain' in railyard_roles

    - name: Record that the installation is complete
      railyard.cluster.bmc:
        step: settle
      delegate_to: "{{ railyard_services_host }}"
