---
- name: Prepare the first boot
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Make room for nginx, and write the sheet
      ansible.builtin.command:
        cmd: "{{ ansible_playbook_python }} -m tests.lab first-boot"
        chdir: "{{ playbook_dir }}/../.."
      changed_when: true
