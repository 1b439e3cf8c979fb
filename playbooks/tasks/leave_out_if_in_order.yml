---
# A playbook that has surveyed the nodes sets railyard_in_order for the stages that it imports. The node stays in the
# play's count, since Ansible would end the whole run if the only node left in a play failed.
- name: Leave out the nodes that the survey found in order
  ansible.builtin.meta: end_host
  when: railyard_in_order | default(false) | bool
