---
- name: Gate
  ansible.builtin.import_playbook: gate.yml

- name: Build what the servers are installed from
  hosts: nodes:edge_routers:!inactive_nodes:!foreign_routers
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Leave out the servers that Railyard cannot install
      ansible.builtin.meta: end_host
      when: railyard_architecture | default('x86_64') != 'x86_64'

    - name: Build the images that the services host lacks
      ansible.builtin.import_tasks: tasks/build_images.yml
      vars:
        railyard_reinstall: true  # As if each were to be installed.
