#!/bin/sh
set -eu
# For a removal, dpkg passes `remove` and rpm passes 0. An upgrade leaves the agent running.
case $1 in remove | 0) ;; *) exit 0 ;; esac
if [ -d /run/systemd/system ]; then
  systemctl stop tunediff-agent || true
  systemctl disable --quiet tunediff-agent || true
fi
