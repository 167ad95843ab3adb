package collect

import (
	"bytes"
	"errors"
	"os"
	"syscall"

	"tunediff/agent/internal/hostfs"
)

// source is a kernel file and the member that copies it.
type source struct{ path, member string }

// counters copies kernel files at each sample. They stay open, which is cheaper
// and keeps a namespace readable after the process that led to it has ended.
func counters(name string, fs hostfs.FS, sources []source, explain func(error) error) collector {
	files := make([]*os.File, len(sources))
	var buffer bytes.Buffer
	return collector{
		name: name,
		start: func(r *recorder) {
			for i, source := range sources {
				if file, err := fs.Open(source.path); !r.failed(explain(err)) {
					r.keep(file)
					files[i] = file
				}
			}
		},
		sample: func(r *recorder, _ tick) {
			for i, file := range files {
				if file != nil && !r.failed(explain(hostfs.Reread(file, &buffer))) {
					r.frame(sources[i].member, buffer.Bytes())
				}
			}
		},
	}
}

func unchanged(err error) error { return err }

func hostSources(paths ...string) (sources []source) {
	for _, path := range paths {
		sources = append(sources, source{path, "host" + path})
	}
	return sources
}

func hostCounters(fs hostfs.FS) collector {
	sources := hostSources("/proc/stat", "/proc/loadavg", "/proc/meminfo", "/proc/vmstat", "/proc/sys/fs/file-nr")
	return counters("host-counters", fs, sources, unchanged)
}

func pressure(fs hostfs.FS) collector {
	sources := hostSources("/proc/pressure/cpu", "/proc/pressure/memory", "/proc/pressure/io")
	return counters("pressure", fs, sources, func(err error) error {
		if errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.EOPNOTSUPP) {
			return absent("this kernel does not report pressure (it needs 4.20 or later, and psi=1 on some)")
		}
		return err
	})
}

func networkCounters(host survey) collector {
	var sources []source
	for _, n := range host.namespaces {
		for _, name := range []string{"netstat", "snmp", "sockstat"} {
			sources = append(sources, source{n.folder + "/" + name, n.member("proc/net/" + name)})
		}
	}
	return counters("network-counters", host.fs, sources, unchanged)
}
