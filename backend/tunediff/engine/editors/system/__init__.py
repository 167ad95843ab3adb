"""Editors of boot-time settings outside sysctl: limits, mounts, devices and the kernel."""
