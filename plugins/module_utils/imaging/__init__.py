"""Builds the servers' images and the installer on the services host."""
