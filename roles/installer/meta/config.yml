---
rules:
  - option: railyard_admins
    holds: railyard_admins | map(attribute='name') | select('system_account') | list == []
    fix: name no admin after a system account, such as www-data, nobody or slurm
  - option: railyard_admins
    holds: railyard_admins | map(attribute='keys') | sum(start=[]) | select('joined_keys') | list == []
    fix: give each key its own entry in the list
  - option: railyard_services_address
    holds: railyard_services_address is address
    fix: write the address at which devices reach this host
  - option: installer_management_pool
    holds: installer_management_pool is prefix
    fix: write an IP prefix
  - option: installer_kernel_options
    holds: installer_kernel_options | reject('like', '[\\w.,:=@/+-]+') | list == []
    fix: list one option in each entry, without spaces, quotes or semicolons

files:
  etc/railyard/installer-init: {check: [sh, -n, "%s"]}

program:
  modules: [installer/main, imaging/fill]
  effects: []
