---
- name: Refuse a server for which there is no installer
  ansible.builtin.fail:
    msg: >-
      Railyard installs and erases x86_64 servers only, and this one is {{ railyard_architecture }}. Fix: leave it out of --limit,
      install it with its maker's image, and run site. After a replacement also correct its row of the sheet and its
      SSH host key first, and run release.
  when: railyard_architecture | default('x86_64') != 'x86_64'
