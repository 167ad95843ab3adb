package collect

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"tunediff/agent/internal/hostfs"
)

// Entering binfmt_misc can mount it and load its module. The others are noise.
var skippedSysctls = []string{"fs/binfmt_misc", "kernel/random", "kernel/sched_domain"}

func hostSysctls(fs hostfs.FS) collector {
	return collector{name: "host-sysctls", start: func(r *recorder) {
		var text []byte
		for _, group := range []string{"fs", "kernel", "vm"} {
			var err error
			text, err = appendSysctls(text, fs, group)
			r.failed(err)
		}
		if len(text) > 0 {
			r.frame("host/sysctl", text)
		}
	}}
}

// networkSysctls enters each namespace, because /proc/sys/net shows the reader's own.
func networkSysctls(host survey) collector {
	return collector{name: "network-sysctls", start: func(r *recorder) {
		for _, n := range host.namespaces {
			r.failed(n.explain(n.enter(func() error {
				text, err := appendSysctls(nil, host.fs, "net")
				if err == nil {
					r.frame(n.member("sysctl"), text)
				}
				return err
			})))
		}
	}}
}

func appendSysctls(text []byte, fs hostfs.FS, group string) ([]byte, error) {
	names, err := fs.Names("/proc/sys/"+group, 0)
	slices.Sort(names)
	perInterface := path.Base(group) == "conf" || path.Base(group) == "neigh"
	for _, name := range names {
		key := group + "/" + name
		if slices.Contains(skippedSysctls, key) || (perInterface && name != "all" && name != "default") {
			continue
		}
		switch info, err := fs.Stat("/proc/sys/" + key); {
		case err != nil:
		case info.IsDir():
			text, _ = appendSysctls(text, fs, key)
		// Keys that only root may read are secrets (tcp_fastopen_key), or act when read (stat_refresh).
		case info.Mode()&0o004 != 0:
			if value, err := fs.Read("/proc/sys/" + key); err == nil {
				text = fmt.Appendf(text, "%s = %s\n", strings.ReplaceAll(key, "/", "."), strings.Join(strings.Fields(string(value)), " "))
			}
		}
	}
	return text, err
}
