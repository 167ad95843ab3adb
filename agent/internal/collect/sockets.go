package collect

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"tunediff/agent/internal/sockdiag"
)

const (
	maxSocketRows   = 500
	maxSocketGroups = 20000 // A crawler or a proxy has a destination for each socket.
	// With more sockets than this, a census is too dear to repeat between the edges.
	maxRoutineCensus = 10000
	// A census walks the whole host's table of connections, however few are the namespace's own.
	leastForCensus = 100
	censusGaps     = 4
)

// endpoint is the local listener of inbound connections, or the destination of outbound ones.
type endpoint struct {
	inbound bool
	address netip.AddrPort
}

func (e endpoint) direction() string {
	if e.inbound {
		return "in"
	}
	return "out"
}

func (e endpoint) compare(other endpoint) int {
	return cmp.Or(e.address.Compare(other.address), cmp.Compare(e.direction(), other.direction()))
}

// socketGroup is a row of the summary. pid is 0 where all holders are counted together.
type socketGroup struct {
	endpoint
	state sockdiag.State
	pid   int
}

type socketTally struct{ count, orphans, unread, readable, place int }

type groupMember struct {
	inode uint64
	group int
}

// census is one namespace's connections, counted. No client's address is kept.
type census struct {
	groups  map[socketGroup]socketTally
	order   []socketGroup // by their tallies' place
	members []groupMember // the sockets that a process holds
	flows   map[endpoint]*flowTally
	total   int
}

// socketSummary counts connections by state and destination.
func socketSummary(host survey, holders *holderTable) collector {
	next, total := 0, 0
	// Censuses between the edges show the queues of a JVM that exposes no metrics.
	hasJVM := slices.ContainsFunc(host.notable, process.isJava)
	return collector{name: "sockets", sample: func(r *recorder, now tick) {
		if !now.isEdge() && (!hasJVM || now.number < next || total > maxRoutineCensus) {
			return
		}
		next, total = now.number+(now.last+censusGaps-1)/censusGaps, 0
		for _, n := range host.namespaces {
			if !now.isEdge() && (n.limited != nil || !n.sampled) {
				continue
			}
			if !n.vital && (!n.sampled || total > maxRoutineCensus) && n.socketCount("TCP") < leastForCensus {
				continue
			}
			c, err := takeCensus(n)
			if r.failed(n.explain(err)) {
				continue
			}
			if total += c.total; len(c.groups) > maxSocketRows {
				r.failed(n.explain(fmt.Errorf("only the %d largest groups are listed", maxSocketRows)))
			}
			if c.record(r, n); now.isEdge() {
				holders.addCensus(n, c)
			}
		}
	}}
}

func takeCensus(n *namespace) (*census, error) {
	c := &census{groups: map[socketGroup]socketTally{}, flows: map[endpoint]*flowTally{}}
	listening := map[netip.AddrPort]bool{}
	if err := n.sockets.Each(sockdiag.Listeners, func(s sockdiag.Socket) { listening[s.Local] = true }); err != nil {
		return nil, err
	}
	return c, n.sockets.Each(sockdiag.Connections, func(s sockdiag.Socket) {
		c.total++
		group := socketGroup{endpoint: endpointOf(s, listening), state: s.State}
		tally, known := c.groups[group]
		if !known && !group.inbound && len(c.groups) >= maxSocketGroups {
			return
		}
		if !known {
			tally.place, c.order = len(c.order), append(c.order, group)
		}
		if tally.count++; s.Inode == 0 {
			tally.orphans++
		} else {
			c.members = append(c.members, groupMember{s.Inode, tally.place})
		}
		if s.Queue > 0 {
			tally.unread, tally.readable = tally.unread+s.Queue, tally.readable+1
		}
		c.groups[group] = tally
		if s.State == sockdiag.Established {
			c.addFlow(group.endpoint, s)
		}
	})
}

func endpointOf(s sockdiag.Socket, listening map[netip.AddrPort]bool) endpoint {
	wildcard := netip.IPv6Unspecified()
	if s.Local.Addr().Is4() {
		wildcard = netip.IPv4Unspecified()
	}
	for _, address := range [...]netip.Addr{s.Local.Addr(), wildcard, netip.IPv6Unspecified()} {
		if listener := netip.AddrPortFrom(address, s.Local.Port()); listening[listener] {
			return endpoint{true, listener}
		}
	}
	return endpoint{false, s.Remote}
}

func (c *census) record(r *recorder, n *namespace) {
	table := []byte("direction state address port count orphans unread readable\n")
	for _, g := range largest(c.groups) {
		tally := c.groups[g]
		table = fmt.Appendln(table, g.direction(), g.state, g.address.Addr(), g.address.Port(), tally.count, tally.orphans, tally.unread, tally.readable)
	}
	r.frame(n.member("sockets"), table)
	if n.limited == nil {
		r.frame(n.member("flows"), flowTable(c.flows))
	}
}

func largest(tallies map[socketGroup]socketTally) []socketGroup {
	groups := slices.SortedFunc(maps.Keys(tallies), func(a, b socketGroup) int {
		return cmp.Or(tallies[b].count-tallies[a].count, a.compare(b.endpoint), cmp.Compare(a.state, b.state), a.pid-b.pid)
	})
	return groups[:min(len(groups), maxSocketRows)]
}
