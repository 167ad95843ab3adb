package nic

import (
	"fmt"
	"net/netip"

	"golang.org/x/sys/unix"

	"tunediff/agent/internal/netlink"
)

const (
	maxRows = 512

	// From linux/rtnetlink.h and linux/gen_stats.h.
	qdiscHeader         = 20
	qdiscKind           = 1
	qdiscStatistics     = 7
	basicStatistics     = 1
	queueStatistics     = 3
	rootParent          = 0xffffffff
	containerLinkKind   = "veth"
	linkHeader          = unix.SizeofIfInfomsg
	addressHeaderLength = unix.SizeofIfAddrmsg
)

// Link is a network device.
type Link struct {
	Name   string
	IsVeth bool
}

// Route asks about the network namespace in which it was opened.
type Route struct {
	*netlink.Conn
	Links map[int]Link // by index
}

// OpenRoute connects, and lists the devices.
func OpenRoute() (Route, error) {
	conn, err := netlink.Open("rtnetlink", unix.NETLINK_ROUTE)
	if err != nil {
		return Route{}, err
	}
	links := map[int]Link{}
	err = conn.Dump(unix.RTM_GETLINK, make([]byte, linkHeader), func(body []byte) {
		var link Link
		for kind, value := range netlink.Attributes(body, linkHeader) {
			if kind == unix.IFLA_IFNAME {
				link.Name = unix.ByteSliceToString(value)
			} else if kind == unix.IFLA_LINKINFO {
				for kind, value := range netlink.Attributes(value, 0) {
					link.IsVeth = link.IsVeth || kind == unix.IFLA_INFO_KIND && unix.ByteSliceToString(value) == containerLinkKind
				}
			}
		}
		links[netlink.Uint32(body, 4)] = link
	})
	if err != nil {
		conn.Close()
	}
	return Route{conn, links}, err
}

// Addresses returns a table of the namespace's own addresses, without link-local ones.
func (r Route) Addresses() ([]byte, error) {
	table, rows := []byte("address prefix index name\n"), 0
	err := r.Dump(unix.RTM_GETADDR, make([]byte, addressHeaderLength), func(body []byte) {
		var address netip.Addr
		for kind, value := range netlink.Attributes(body, addressHeaderLength) {
			if kind == unix.IFA_LOCAL || (kind == unix.IFA_ADDRESS && !address.IsValid()) {
				address, _ = netip.AddrFromSlice(value)
			}
		}
		if index := netlink.Uint32(body, 4); address.IsValid() && !address.IsLinkLocalUnicast() && r.Links[index].Name != "" && rows < maxRows {
			table, rows = fmt.Appendln(table, address, body[1], index, r.Links[index].Name), rows+1
		}
	})
	return table, err
}

// Qdiscs returns a table of the queueing disciplines, without those of veths that have none.
func (r Route) Qdiscs() ([]byte, error) {
	table, rows := []byte("kind handle parent packets drops overlimits requeues backlog name\n"), 0
	err := r.Dump(unix.RTM_GETQDISC, make([]byte, qdiscHeader), func(body []byte) {
		var name string
		var basic, queue []byte
		for kind, value := range netlink.Attributes(body, qdiscHeader) {
			if kind == qdiscKind {
				name = unix.ByteSliceToString(value)
			} else if kind == qdiscStatistics {
				for kind, value := range netlink.Attributes(value, 0) {
					if kind == basicStatistics {
						basic = value
					} else if kind == queueStatistics {
						queue = value
					}
				}
			}
		}
		link := r.Links[netlink.Uint32(body, 4)]
		if link.Name == "" || len(basic) < 12 || len(queue) < 20 || (link.IsVeth && name == "noqueue") || rows >= maxRows {
			return
		}
		table, rows = fmt.Appendln(table, name, handle(netlink.Uint32(body, 8)), handle(netlink.Uint32(body, 12)), netlink.Uint32(basic, 8),
			netlink.Uint32(queue, 8), netlink.Uint32(queue, 16), netlink.Uint32(queue, 12), netlink.Uint32(queue, 4), link.Name), rows+1
	})
	return table, err
}

func handle(number int) string {
	major, minor := number>>16, number&0xffff
	switch {
	case number == rootParent:
		return "root"
	case minor == 0:
		return fmt.Sprintf("%x:", major)
	case major == 0:
		return fmt.Sprintf(":%x", minor)
	}
	return fmt.Sprintf("%x:%x", major, minor)
}
