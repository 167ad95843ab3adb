package collect

import (
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"tunediff/agent/internal/sockdiag"
)

// Servers listen before they accept, so listeners have low descriptors.
const earlyDescriptors = 1024

// findOwners finds the processes that hold each listener.
func findOwners(r *recorder, host *survey) {
	type listener struct {
		address netip.AddrPort
		network *namespace
	}
	all, unowned := map[uint64]listener{}, map[uint64]bool{}
	tables := map[*namespace][]byte{}
	for _, n := range host.namespaces {
		err := n.sockets.Each(sockdiag.Listeners, func(s sockdiag.Socket) {
			all[s.Inode], unowned[s.Inode] = listener{s.Local, n}, true
		})
		if !r.failed(n.explain(err)) {
			tables[n] = []byte("inode pid\n")
		}
	}
	delete(unowned, 0) // The kernel's own listeners have no inode.
	host.ports = map[int][]netip.AddrPort{}
	denied := false
	search := func(p process, limit int) (descriptors int) {
		names, err := p.fs.Names(p.path("fd"), limit)
		denied = denied || errors.Is(err, fs.ErrPermission)
		inodes, err := p.socketInodes(names[min(len(names), earlyDescriptors-limit):])
		denied = denied || errors.Is(err, fs.ErrPermission)
		slices.Sort(inodes)
		for _, inode := range slices.Compact(inodes) {
			if held, ok := all[inode]; ok && tables[held.network] != nil {
				delete(unowned, inode)
				host.ports[p.pid] = append(host.ports[p.pid], held.address)
				tables[held.network] = fmt.Appendln(tables[held.network], inode, p.pid)
			}
		}
		return len(names)
	}
	var crowded []process
	for _, p := range host.processes {
		if len(all) > 0 && search(p, earlyDescriptors) == earlyDescriptors {
			crowded = append(crowded, p)
		}
	}
	for _, p := range crowded {
		if len(unowned) > 0 {
			search(p, 0)
		}
	}
	if denied && len(unowned) > 0 {
		r.failed(fmt.Errorf("%d of %d listeners belong to other users' processes: %w", len(unowned), len(all), fs.ErrPermission))
	}
	for n, table := range tables {
		r.frame(n.member("owners"), table)
	}
}

// socketInodes returns the inode of each of the named descriptors that is a socket.
func (p process) socketInodes(descriptors []string) (inodes []uint64, err error) {
	if len(descriptors) == 0 {
		return nil, nil
	}
	dir, err := p.fs.Open(p.path("fd"))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	fd, target := int(dir.Fd()), make([]byte, 32)
	for _, name := range descriptors {
		size, err := unix.Readlinkat(fd, name, target)
		if errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
		if number, ok := strings.CutPrefix(string(target[:max(size, 0)]), "socket:["); ok {
			inode, _ := strconv.ParseUint(strings.TrimSuffix(number, "]"), 10, 64)
			inodes = append(inodes, inode)
		}
	}
	return inodes, nil
}
