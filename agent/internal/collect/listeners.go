package collect

import (
	"fmt"
	"strconv"

	"tunediff/agent/internal/sockdiag"
)

// listeners samples each accept queue against its limit.
func listeners(host survey) collector {
	var table []byte
	return collector{name: "listeners", sample: func(r *recorder, now tick) {
		for _, n := range host.namespaces {
			if n.limited != nil {
				if !now.isEdge() {
					continue
				}
				r.failed(n.explain(fmt.Errorf("queue limits are unknown: %w", n.limited)))
			}
			table = append(table[:0], "address port queue limit inode\n"...)
			err := n.sockets.Each(sockdiag.Listeners, func(s sockdiag.Socket) {
				table = fmt.Appendln(table, s.Local.Addr(), s.Local.Port(), s.Queue, cell(s.Limit), s.Inode)
			})
			if !r.failed(n.explain(err)) {
				r.frame(n.member("listeners"), table)
			}
		}
	}}
}

// cell writes a count for a table, where a negative one is unknown.
func cell(count int) string {
	if count < 0 {
		return "-"
	}
	return strconv.Itoa(count)
}
