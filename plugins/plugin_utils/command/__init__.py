"""The `railyard` command, which runs the playbooks and shows what they do."""

import warnings

# ansible-core 2.19 imports a cipher that cryptography has deprecated, and an operator can do nothing about that.
ANSIBLES_OWN_WARNING = "DSA is deprecated"
warnings.filterwarnings("ignore", ANSIBLES_OWN_WARNING)
