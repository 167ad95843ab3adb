package collect

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/lazy"
)

var unsafeInName = lazy.Regexp(`[^\w.-]+`)

// inNamingOrder sorts main processes by what survives a restart, so that each keeps its name.
func (host survey) inNamingOrder(processes []process) []process {
	rank := map[int]string{}
	for _, p := range processes {
		network := host.networkOf[p.pid]
		rank[p.pid] = fmt.Sprintf("%t %t %05d", p.rootName() != hostRoot, network == nil || !network.host, host.lowestPort(p))
	}
	slices.SortStableFunc(processes, func(a, b process) int { return cmp.Compare(rank[a.pid], rank[b.pid]) })
	return processes
}

func (host survey) lowestPort(p process) uint16 {
	if len(host.ports[p.pid]) == 0 {
		return 0
	}
	return slices.MinFunc(host.ports[p.pid], func(a, b netip.AddrPort) int { return cmp.Compare(a.Port(), b.Port()) }).Port()
}

// addService lists a service, and returns the folder of its members.
// If its name is taken, its lowest port is added, and after that a number.
func addService(r *recorder, service bundle.Service, port uint16) (folder string) {
	base := cmp.Or(strings.Trim(unsafeInName().ReplaceAllString(service.Name, "-"), ".-"), service.Kind)
	service.Name, service.Config = base, append([]string{}, service.Config...)
	r.add(0, func(b *bundle.Bundle) {
		taken := func() bool {
			return slices.ContainsFunc(b.Manifest.Services, func(s bundle.Service) bool { return s.Name == service.Name })
		}
		if taken() && port != 0 {
			base = fmt.Sprintf("%s-%d", base, port)
			service.Name = base
		}
		for number := 2; taken(); number++ {
			service.Name = fmt.Sprintf("%s-%d", base, number)
		}
		b.Manifest.Services = append(b.Manifest.Services, service)
	})
	return "service/" + service.Name + "/"
}

func addConfig(r *recorder, pid int, files []string) {
	r.add(0, func(b *bundle.Bundle) {
		for i, service := range b.Manifest.Services {
			if service.PID == pid {
				b.Manifest.Services[i].Config = append(service.Config, files...)
			}
		}
	})
}
