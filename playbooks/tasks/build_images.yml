---
# The servers have no system yet, or are about to lose it, so the services host asks for them.
# One whose image is built needs no repository, which may have moved on since.
- name: Find out which Slurm they would get
  ansible.builtin.import_tasks: find_slurm_version.yml

- name: Build their images  # noqa: run-once[task]
  delegate_to: "{{ railyard_services_host }}"
  run_once: true
  vars:
    railyard_blank: >-
      {{ ansible_play_hosts if railyard_reinstall | default(false) | bool
         else ansible_play_hosts | map('extract', hostvars) | rejectattr('railyard_login.boot_id', 'defined')
         | map(attribute='inventory_hostname') }}
  block:
    - name: Find the images that are not built yet
      railyard.cluster.images:
        hosts: "{{ railyard_blank }}"
      check_mode: true
      changed_when: false
      register: railyard_images

    - name: Resolve what they would download
      railyard.cluster.sources:
        hosts: "{{ railyard_images.lacking }}"
        without: [bmc, burn_in]
      when: railyard_images.lacking != []
      tags: [sources]

    - name: Build them, and the installer
      railyard.cluster.images:
        hosts: "{{ railyard_blank }}"
      when: railyard_images.actions | default([]) != []
