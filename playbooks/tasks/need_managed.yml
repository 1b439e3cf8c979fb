---
- name: Make sure that Railyard still runs the device
  ansible.builtin.assert:
    that: "'unmanaged' not in group_names"
    fail_msg: >-
      This device is not Railyard's to rebuild. Make it active in the spec's pins or, if the customer gives it back,
      remove it from {{ railyard_cluster }}-handover.json.
    quiet: true
