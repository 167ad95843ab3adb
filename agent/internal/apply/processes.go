package apply

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"tunediff/agent/internal/config"
)

var errNotRunning = errors.New("it is not running")

// process is known by its start as well, since numbers are used again.
type process struct {
	PID     int    `json:"pid"`
	Started uint64 `json:"started"`
	parent  int
}

func (p process) is(other process) bool { return p.PID == other.PID && p.Started == other.Started }

func (p process) read(name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.PID, name))
	return string(text)
}

func (p process) title() string { return strings.TrimRight(p.read("cmdline"), "\x00 ") }

func readProcess(pid int) (process, bool) {
	p := process{PID: pid}
	stat := p.read("stat")
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) < 20 || fields[0] == "Z" {
		return p, false
	}
	p.parent, _ = strconv.Atoi(fields[1])
	p.Started, _ = strconv.ParseUint(fields[19], 10, 64)
	return p, true
}

// processes lists those that match, oldest first.
func processes(matches func(process) bool) (found []process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, isAlive := readProcess(pid); isAlive && matches(p) {
				found = append(found, p)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b process) int { return int(a.Started) - int(b.Started) })
	return found
}

// mainProcess is the one in the service's PID file, or else the oldest of its unit.
func mainProcess(service config.Service) (process, error) {
	fits := func(p process) bool {
		return service.Kind != config.Nginx || strings.HasPrefix(p.title(), "nginx: master process")
	}
	if service.PIDFile != "" {
		text, _ := os.ReadFile(service.PIDFile)
		pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
		if p, isAlive := readProcess(pid); isAlive && fits(p) {
			return p, nil
		}
		return process{}, errNotRunning
	}
	members := processes(func(p process) bool { return isInUnit(p.read("cgroup"), service.Unit) && fits(p) })
	if len(members) == 0 {
		return process{}, errNotRunning
	}
	return members[0], nil
}

// isInUnit leaves out units of the same name in containers and in users' own managers.
func isInUnit(cgroups, unit string) bool {
	for line := range strings.Lines(cgroups) {
		parts := strings.Split(strings.TrimSpace(line), "/")[1:]
		if at := slices.IndexFunc(parts, func(part string) bool { return !strings.HasSuffix(part, ".slice") }); at >= 0 && parts[at] == unit {
			return true
		}
	}
	return false
}

// workersOf leaves out those that are shutting down.
func workersOf(master process) []process {
	return processes(func(p process) bool { return p.parent == master.PID && p.title() == "nginx: worker process" })
}

// generation is the processes that hold a service's settings: nginx's workers, or else its main process.
func generation(service config.Service) ([]process, error) {
	main, err := mainProcess(service)
	if err != nil {
		return nil, err
	}
	if service.Kind == config.Nginx {
		return workersOf(main), nil
	}
	return []process{main}, nil
}

// limit returns a soft and a hard limit as systemd spells them.
func (p process) limit(name string) (soft, hard string, err error) {
	for line := range strings.Lines(strings.ReplaceAll(p.read("limits"), "unlimited", "infinity")) {
		if rest, isIt := strings.CutPrefix(line, name); isIt {
			if fields := strings.Fields(rest); len(fields) >= 2 {
				return fields[0], fields[1], nil
			}
		}
	}
	return "", "", fmt.Errorf("the limits of process %d cannot be read", p.PID)
}
