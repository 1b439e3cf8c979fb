---
rules:
  - option: storage_scratch_path, storage_mounts
    holds: >-
      ([storage_scratch_path] + storage_mounts | map(attribute='path') | list) | select('like', '(/\\w[\\w.@+-]*)+')
      | reject('like', '/(bin|boot|dev|etc|lib|proc|run|sbin|sys|usr)(/.*)?|/(var|root)') | unique | list | length == storage_mounts | length + 1
      and storage_mounts | map(attribute='export') | reject('like', '/[\\w.@+/-]*') | list == []
    fix: give each an absolute path of its own, without spaces, and outside the system's folders
  - option: storage_servers
    holds: >-
      (storage_servers or not storage_mounts) and storage_servers | select | list == storage_servers
      and storage_servers | sum(start=[]) | reject('address') | list == []
    fix: give a list of addresses for each server
  - option: storage_mount_options
    holds: (storage_mount_options or []) | reject('like', '[\\w.:=~@/+-]+') | list == []
    fix: list one option in each entry
  - option: storage_weka_installer_sha256
    holds: storage_weka_installer_sha256 is none or storage_weka_installer_sha256 is like('[0-9a-fA-F]{64}')
    fix: write the 64 digits of its SHA-256, in quotes

files:
  etc/sysctl.d/92-railyard-storage.conf: {effects: [load the sysctls], live: sysctl}
  etc/systemd/network/05-railyard-NAME.network.d/storage.conf: {each: storage_ports, effects: [reload networkd]}

effects:
  load the sysctls: {run: [systemctl, restart, systemd-sysctl.service], when_idle: true}
  reload networkd: {reload: systemd-networkd.service, when_idle: true}

impacts:
  - {file: etc/railyard/storage.yml, replaced: '^  - |^scratch:', effect: drain}  # A mount in use waits for a reboot.

drift: [files, packages, mounts]
