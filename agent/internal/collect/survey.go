package collect

import (
	"net/netip"
	"slices"

	"tunediff/agent/internal/config"
	"tunediff/agent/internal/hostfs"
)

// survey is what runs on the host when the capture begins. Collectors share it and never change it.
type survey struct {
	fs          hostfs.FS
	processes   []process
	namespaces  []*namespace
	networkOf   map[int]*namespace       // by PID
	ports       map[int][]netip.AddrPort // where each PID listens
	holdsSocket map[int]bool             // a listener, a UDP server or a packet socket
	notable     []process
	config      config.Config
}

func takeSurvey(s *session, options Options) survey {
	host := survey{fs: options.FS, config: options.Config}
	for _, part := range []struct {
		name string
		find func(*recorder, *survey)
	}{
		{"process-list", findProcesses},
		{"namespaces", func(r *recorder, host *survey) { findNamespaces(r, host, options.NoSocketDiag) }},
		{"listener-owners", findOwners},
	} {
		draft := host // A part that is given up on keeps only its own copy.
		if s.step(part.name, stepDeadline, func(r *recorder) { part.find(r, &draft) }) {
			host = draft
		}
	}
	host.namespaces = host.chooseSampled()
	host.notable = host.chooseNotable()
	return host
}

const (
	topConsumers = 5
	maxProcesses = 512
)

// chooseNotable returns the processes that matter from the start, most telling first:
// nginx, JVMs and databases, the largest in memory and in CPU so far, and the holders of listeners.
func (host survey) chooseNotable() []process {
	var chosen []process
	seen := map[int]bool{}
	choose := func(from []process, wanted func(process) bool) {
		for _, p := range from {
			if !seen[p.pid] && wanted(p) {
				seen[p.pid] = true
				chosen = append(chosen, p)
			}
		}
	}
	choose(host.processes, func(p process) bool { return p.isNginx() || p.isJava() })
	all := func(process) bool { return true }
	choose(host.databaseServers(), all)
	choose(top(host.processes, func(p process) int { return p.residentPages }), all)
	choose(top(host.processes, func(p process) int { return p.cpuTicks }), all)
	choose(host.processes, func(p process) bool { return len(host.ports[p.pid]) > 0 })
	choose(host.processes, func(p process) bool { return host.holdsSocket[p.pid] })
	return chosen
}

// top returns the few processes with the highest scores above zero.
func top(processes []process, score func(process) int) []process {
	ranked := []process{}
	for _, p := range processes {
		if score(p) > 0 {
			ranked = append(ranked, p)
		}
	}
	slices.SortStableFunc(ranked, func(a, b process) int { return score(b) - score(a) })
	return ranked[:min(len(ranked), topConsumers)]
}
