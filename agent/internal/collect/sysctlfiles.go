package collect

import (
	"tunediff/agent/internal/hostfs"
	"tunediff/agent/internal/redact"
)

// sysctlFiles copies every file that sysctl or systemd loads at boot, overridden ones too.
func sysctlFiles(fs hostfs.FS) collector {
	return collector{name: "sysctl-files", start: func(r *recorder) {
		files, err := hostFiles(r, fs)
		if r.failed(err) {
			return
		}
		files.copyMatches("/etc/sysctl.conf", redact.Sysctl)
		for _, folder := range files.folders("/etc/sysctl.d", "/run/sysctl.d", "/usr/local/lib/sysctl.d", "/usr/lib/sysctl.d", "/lib/sysctl.d") {
			files.copyMatches(folder+"/*.conf", redact.Sysctl)
		}
	}}
}
