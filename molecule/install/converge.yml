---
- name: Set up the services host
  ansible.builtin.import_playbook: ../../playbooks/services.yml
