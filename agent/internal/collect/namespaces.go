package collect

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/hostfs"
	"tunediff/agent/internal/sockdiag"
)

// namespace is a network namespace that has a process.
type namespace struct {
	id      string
	host    bool
	pids    []int
	folder  string                   // /proc/PID/net of its oldest process
	enter   func(func() error) error // runs a function inside it
	vital   bool                     // the host's, or that of an nginx or a JVM
	sampled bool                     // each second, and not only at the edges
	fs      hostfs.FS
	table   sockdiag.ProcTable
	sockets sockdiag.Source
	limited error // why sockets is the slow table without limits, if it is
}

func (n *namespace) member(name string) string { return "netns/" + n.id + "/" + name }

// explain says in which namespace an error happened. One that has ended meanwhile is no gap.
func (n *namespace) explain(err error) error {
	if err == nil {
		return nil
	}
	if hasEnded(err) && !slices.ContainsFunc(n.pids, n.isRunning) {
		return absent("namespace " + n.id + " has ended")
	}
	return fmt.Errorf("namespace %s: %w", n.id, err)
}

// isRunning is false for a zombie too, which keeps its folder but has left its namespace.
func (n *namespace) isRunning(pid int) bool {
	p := process{pid: pid, fs: n.fs}
	_, err := namespaceLink(n.fs, p.path(""))
	return err == nil || netstatInode(p) != 0
}

func findNamespaces(r *recorder, host *survey, noSocketDiag bool) {
	ids := namespaceIDs(host.fs, host.processes)
	own, _ := namespaceLink(host.fs, "/proc/self/")
	hostID, visible := ids[1]
	if !visible {
		hostID = own
	}
	byID := map[string]*namespace{}
	host.networkOf = map[int]*namespace{}
	for _, p := range host.processes {
		id, found := ids[p.pid]
		if !found {
			continue
		}
		if byID[id] == nil {
			n := &namespace{id: id, host: id == hostID, folder: p.path("net"), fs: host.fs}
			n.connect(r, p, id == own, noSocketDiag)
			byID[id] = n
			host.namespaces = append(host.namespaces, n)
			r.add(0, func(b *bundle.Bundle) {
				b.Manifest.Namespaces = append(b.Manifest.Namespaces, bundle.Namespace{ID: n.id, Host: n.host})
			})
		}
		byID[id].pids = append(byID[id].pids, p.pid)
		host.networkOf[p.pid] = byID[id]
	}
	if len(byID) == 0 {
		r.failed(errors.New("no process shows its network namespace"))
	}
}

// socketCount is the sockets of "TCP" or "UDP" that are in use or in TIME-WAIT. It is far cheaper than listing them.
func (n *namespace) socketCount(protocol string) (count int) {
	for line := range strings.Lines(n.fs.Line(n.folder+"/sockstat") + "\n" + n.fs.Line(n.folder+"/sockstat6")) {
		words := strings.Fields(line)
		for i := 2; i < len(words) && strings.HasPrefix(line, protocol); i += 2 {
			if number, _ := strconv.Atoi(words[i]); words[i-1] == "inuse" || words[i-1] == "tw" {
				count += number
			}
		}
	}
	return count
}

const maxSampledNamespaces = 8

// chooseSampled puts the host's namespace first, then those of services, then those with listeners.
func (host survey) chooseSampled() []*namespace {
	rank := map[*namespace]int{}
	for _, p := range host.processes {
		if n := host.networkOf[p.pid]; n != nil && n.host {
			rank[n] = 3
		} else if len(host.ports[p.pid]) > 0 && (p.isNginx() || p.isJava()) {
			rank[n] = 2
		} else if len(host.ports[p.pid]) > 0 {
			rank[n] = max(rank[n], 1)
		}
	}
	ordered := slices.Clone(host.namespaces)
	slices.SortStableFunc(ordered, func(a, b *namespace) int { return rank[b] - rank[a] })
	for _, n := range ordered[:min(len(ordered), maxSampledNamespaces)] {
		n.sampled, n.vital = true, rank[n] >= 2
	}
	return ordered
}

func (n *namespace) connect(r *recorder, member process, isOwn, noSocketDiag bool) {
	n.enter = func(work func() error) error { return work() }
	if !isOwn {
		handle, err := member.fs.Open(member.path("ns/net"))
		n.enter = func(func() error) error { return err }
		if err == nil {
			r.keep(handle)
			n.enter = func(work func() error) error { return hostfs.InNetwork(handle, work) }
		}
	}
	n.table = sockdiag.ProcTable{FS: member.fs, Folder: n.folder}
	n.sockets = n.table
	if noSocketDiag {
		n.limited = errors.New("socket diagnostics are turned off")
		return
	}
	n.limited = n.enter(func() error {
		conn, err := sockdiag.Open()
		if err != nil {
			return err
		}
		r.keep(conn)
		// A kernel without the tcp_diag module says so only when it is asked.
		if err = conn.Each(sockdiag.Listeners, func(sockdiag.Socket) {}); err == nil {
			n.sockets = conn
		}
		return err
	})
}

// namespaceIDs maps PIDs to namespaces. Only root may read another user's
// ns/net link, but the files in /proc/PID/net have an inode for each namespace.
func namespaceIDs(fs hostfs.FS, processes []process) map[int]string {
	ids, byInode, seen := map[int]string{}, map[uint64]string{}, map[string]bool{}
	var hidden []process
	for _, p := range processes {
		id, err := namespaceLink(fs, p.path(""))
		if errors.Is(err, os.ErrPermission) {
			hidden = append(hidden, p)
		}
		if err != nil {
			continue
		}
		if ids[p.pid] = id; !seen[id] {
			seen[id], byInode[netstatInode(p)] = true, id
		}
	}
	for _, p := range hidden {
		if inode := netstatInode(p); inode != 0 {
			if byInode[inode] == "" {
				byInode[inode] = fmt.Sprint(inode)
			}
			ids[p.pid] = byInode[inode]
		}
	}
	return ids
}

func namespaceLink(fs hostfs.FS, processFolder string) (string, error) {
	link, err := fs.Readlink(processFolder + "ns/net")
	return strings.Trim(link, "net:[]"), err
}

func netstatInode(p process) uint64 {
	info, err := p.fs.Stat(p.path("net/netstat"))
	if err != nil {
		return 0
	}
	return info.Sys().(*syscall.Stat_t).Ino
}
