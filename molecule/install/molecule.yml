---
ansible:
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/.build/lab/bare_metal.yml
scenario:
  test_sequence:
    - prepare
    - converge
    - verify built
