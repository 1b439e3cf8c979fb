---
- name: Install dnsmasq, chrony and nginx
  railyard.cluster.packages:
    name: services
    wanted: "{{ services_wanted.packages }}"

- name: Configure and start them
  railyard.cluster.config:
    role: services

- name: Fetch the images
  ansible.builtin.import_tasks: images.yml
