---
# Why each file exists, for the review page. Under `serves`, an expression finds the lines that meet a requirement.
etc/railyard/installer-init: Is the installer's first program. It finds the services host, and asks it for a job.
etc/railyard/installer.json: Has each server's address and the rule for its boot disks, and the admins of a new system.
etc/railyard/installer.yml: Lists the tools that build the images.
