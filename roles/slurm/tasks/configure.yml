---
- name: Make sure that no job, state or login is lost
  railyard.cluster.slurm_guard:
    users: "{{ slurm_options.slurm_users }}"
    duty: "{{ slurm_options.slurm_duty or omit }}"
    admits_users: "{{ slurm_options.slurm_controller_admits_users }}"
    state_folder: "{{ slurm_options.slurm_state_folder }}"
    shared: "{{ slurm_options.slurm_controllers | length > 1 }}"
    partitions: "{{ slurm_options.slurm_partitions | list }}"
    nodes: "{{ slurm_options.slurm_nodes }}"

- name: Configure and start Slurm
  railyard.cluster.config:
    role: slurm
  register: slurm_configuration

- name: Set up QoS levels, accounts and users
  railyard.cluster.slurm_accounts:
    qos: "{{ slurm_wanted.qos }}"
    accounts: "{{ slurm_wanted.accounts }}"
    users: "{{ slurm_wanted.users }}"
  when: slurm_options.slurm_duty == 'primary'

- name: Undo what was changed by hand in the partitions
  railyard.cluster.slurm_partitions:
  when: slurm_options.slurm_duty == 'primary' and slurm_configuration.settled
