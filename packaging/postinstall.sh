#!/bin/sh
set -eu
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload
  systemctl try-restart tunediff-applier tunediff-agent || true
fi
if [ ! -e /var/lib/tunediff-agent/enrollment.json ]; then
  echo "To start the agent, run as root:"
  echo "  TUNEDIFF_ENROLL_TOKEN=TOKEN tunediff-agent enroll --server URL"
  echo "  systemctl enable --now tunediff-agent"
fi
