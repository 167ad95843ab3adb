#!/bin/sh
set -eu
# For a removal, dpkg passes `remove` and rpm passes 0. An upgrade leaves the agent running.
case $1 in remove | 0) ;; *) exit 0 ;; esac
# Without the program, nothing would revert it after a reboot.
if tunediff-agent attempts --json 2>/dev/null | grep -Eq '"state":"(applying|waiting|reverting)"'; then
  echo "A change is not confirmed yet. First run: tunediff-agent rollback (or confirm)" >&2
  exit 1
fi
if [ -d /run/systemd/system ]; then
  systemctl stop tunediff-agent tunediff-applier || true
  systemctl disable --quiet tunediff-agent tunediff-applier || true
fi
