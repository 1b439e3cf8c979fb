---
- name: Configure the primary controller
  ansible.builtin.include_role: &scheduler
    name: railyard.cluster.{{ railyard_scheduler }}
    tasks_from: "{{ railyard_scheduler_tasks }}"
  when: "'slurm_primary_nodes' in group_names"

- name: Configure the other control nodes
  ansible.builtin.include_role: *scheduler
  when: "'slurm_primary_nodes' not in group_names"
