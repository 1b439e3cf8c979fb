---
# Runs one task file of the scheduler's role, `railyard_scheduler_tasks`, in the order that Slurm needs: the primary
# controller, the other control nodes, and then the rest. Kubernetes has no primary, so its control nodes go together.
- name: Configure the primary controller
  ansible.builtin.include_role: &scheduler
    name: railyard.cluster.{{ railyard_scheduler }}
    tasks_from: "{{ railyard_scheduler_tasks }}"
  when: "'slurm_primary_nodes' in group_names"

- name: Configure the other control nodes
  ansible.builtin.include_role: *scheduler
  when: "'control_nodes' in group_names and 'slurm_primary_nodes' not in group_names"

# It is included, because an imported task would look up Slurm's options for its loop even under Kubernetes.
- name: Add new nodes to Slurm controllers that --limit leaves out
  ansible.builtin.include_role:
    name: railyard.cluster.slurm
    tasks_from: introduce
    apply: {run_once: true}
  when:
    - railyard_scheduler_tasks == 'main'
    - (groups.slurm_primary_nodes + groups.slurm_backup_nodes) is not subset(ansible_play_hosts_all)

# Only now, so that their proof is against the controllers' new settings.
- name: Survey all that the role would look at on the other nodes
  railyard.cluster.survey:
    roles: [slurm]
  register: railyard_slurm_survey
  when: railyard_scheduler_tasks == 'main' and 'control_nodes' not in group_names

- name: Configure the compute and login nodes
  ansible.builtin.include_role: *scheduler
  when: "'control_nodes' not in group_names and not railyard_slurm_survey.in_order | default(false)"
