---
scenario:
  test_sequence:
    - verify built
