package collect

import (
	"tunediff/agent/internal/hostfs"
	"tunediff/agent/internal/redact"
)

// The files outside sysctl.d and the units that tune a host, or undo its tuning.
var tuningFiles = []string{
	"/etc/os-release", "/etc/fstab", "/etc/default/grub", "/etc/default/grub.d/*.cfg", "/etc/udev/rules.d/*.rules",
	"/etc/modules-load.d/*.conf", "/etc/modprobe.d/*.conf", "/etc/tmpfiles.d/*.conf", "/etc/audit/rules.d/*.rules",
	"/etc/tuned/active_profile", "/etc/default/irqbalance", "/etc/sysconfig/irqbalance",
	"/etc/security/limits.conf", "/etc/security/limits.d/*.conf", "/etc/systemd/system.conf", "/etc/systemd/system.conf.d/*.conf",
}

func hostConfigFiles(fs hostfs.FS) collector {
	return collector{name: "host-files", start: func(r *recorder) {
		if files, err := hostFiles(r, fs); !r.failed(err) {
			for _, pattern := range tuningFiles {
				files.copyMatches(pattern, redact.Systemd)
			}
		}
	}}
}
