---
- name: Install the tools that build images
  railyard.cluster.packages:
    name: installer
    wanted: "{{ installer_wanted.packages }}"

- name: Install the installer's program, and each server's settings
  railyard.cluster.config:
    role: installer
