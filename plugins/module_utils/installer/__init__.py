"""The program that runs in the installer: it writes an image to a server's boot disks, or erases all its drives."""
