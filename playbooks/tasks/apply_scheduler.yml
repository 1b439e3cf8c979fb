---
# Runs one task file of the scheduler's role, `railyard_scheduler_tasks`, in the order that Slurm needs: the primary
# controller, the other control nodes, and then the rest. Kubernetes has no primary, so its control nodes go together.
# Ansible forks even for a task that it skips, so the many compute nodes meet as few tasks as possible.
- name: Configure the control nodes
  ansible.builtin.include_tasks: apply_scheduler_control.yml
  when: "'control_nodes' in group_names"

# It is included, because an imported task would look up Slurm's options for its loop even under Kubernetes.
- name: Add new nodes to Slurm controllers that --limit leaves out  # noqa: run-once[task]
  ansible.builtin.include_role:
    name: railyard.cluster.slurm
    tasks_from: introduce
    apply: {run_once: true}
  when:
    - railyard_scheduler_tasks == 'main'
    - (groups.slurm_primary_nodes + groups.slurm_backup_nodes) is not subset(ansible_play_hosts_all)
  run_once: true

# Only now, so that their proof is against the controllers' new settings.
- name: Survey all that the role would look at on the other nodes
  railyard.cluster.survey:
    roles: [slurm]
  register: railyard_slurm_survey
  when: railyard_scheduler_tasks == 'main' and 'control_nodes' not in group_names

- name: Leave out those that are in order
  ansible.builtin.meta: end_host
  when: railyard_slurm_survey.in_order | default(false)

- name: Configure the compute and login nodes
  ansible.builtin.include_role:
    name: railyard.cluster.{{ railyard_scheduler }}
    tasks_from: "{{ railyard_scheduler_tasks }}"
  when: "'control_nodes' not in group_names"
