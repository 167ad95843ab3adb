package collect

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"tunediff/agent/internal/sockdiag"
)

const maxSocketRows = 500

// socketGroup is a row of the summary.
type socketGroup struct {
	direction string
	state     sockdiag.State
	endpoint  netip.AddrPort
}

// socketSummary counts connections by state and destination. No client's address is kept.
func socketSummary(host survey) collector {
	return collector{name: "sockets", sample: func(r *recorder, now tick) {
		if !now.isEdge() {
			return
		}
		for _, n := range host.namespaces {
			counts, err := countSockets(n.sockets)
			if r.failed(n.explain(err)) {
				continue
			}
			groups := slices.SortedFunc(maps.Keys(counts), func(a, b socketGroup) int {
				return cmp.Or(counts[b]-counts[a], a.endpoint.Compare(b.endpoint),
					cmp.Compare(a.direction, b.direction), cmp.Compare(a.state, b.state))
			})
			if len(groups) > maxSocketRows {
				groups = groups[:maxSocketRows]
				r.failed(n.explain(fmt.Errorf("only the %d largest groups are listed", maxSocketRows)))
			}
			table := []byte("direction state address port count\n")
			for _, g := range groups {
				table = fmt.Appendln(table, g.direction, g.state, g.endpoint.Addr(), g.endpoint.Port(), counts[g])
			}
			r.frame(n.member("sockets"), table)
		}
	}}
}

func countSockets(source sockdiag.Source) (map[socketGroup]int, error) {
	listening := map[netip.AddrPort]bool{}
	if err := source.Each(sockdiag.Listeners, func(s sockdiag.Socket) { listening[s.Local] = true }); err != nil {
		return nil, err
	}
	counts := map[socketGroup]int{}
	return counts, source.Each(sockdiag.Connections, func(s sockdiag.Socket) {
		wildcard := netip.IPv6Unspecified()
		if s.Local.Addr().Is4() {
			wildcard = netip.IPv4Unspecified()
		}
		for _, address := range [...]netip.Addr{s.Local.Addr(), wildcard, netip.IPv6Unspecified()} {
			if listener := netip.AddrPortFrom(address, s.Local.Port()); listening[listener] {
				counts[socketGroup{"in", s.State, listener}]++
				return
			}
		}
		counts[socketGroup{"out", s.State, s.Remote}]++
	})
}
