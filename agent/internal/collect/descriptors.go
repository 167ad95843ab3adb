package collect

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"tunediff/agent/internal/hostfs"
)

// Telling a socket from a file costs a system call. So between the edges it is done
// only for an nginx worker that could be near worker_connections, and for this many in all.
const (
	routineDescriptorBudget = 2048
	// A process with fewer than this, and no listener, is counted at the edges only.
	fewDescriptors = 64
	crowdedWorker  = 384
)

// countDescriptors records how many a process has open, and returns that.
func countDescriptors(r *recorder, p process) int {
	// Since Linux 6.2 the folder's size is the count, which saves listing it.
	if info, err := p.fs.Stat(p.path("fd")); err == nil && p.fs.IsLive() && info.Size() > 0 {
		return recordDescriptors(r, p, int(info.Size()), -1, nil)
	}
	names, err := p.fs.Names(p.path("fd"), 0)
	return recordDescriptors(r, p, len(names), -1, err)
}

// readDescriptors also records how many are sockets, and returns those.
// An earlier socket that isOpen vouches for is not read again.
func readDescriptors(r *recorder, p process, earlier []hostfs.Descriptor, isOpen func(uint64) bool) (open int, sockets []hostfs.Descriptor) {
	known := func(number int) uint64 {
		at, found := slices.BinarySearchFunc(earlier, number, func(d hostfs.Descriptor, number int) int { return cmp.Compare(d.Number, number) })
		if found && isOpen(earlier[at].Socket) {
			return earlier[at].Socket
		}
		return 0
	}
	err := p.fs.EachDescriptor(p.path("fd"), 0, known, func(d hostfs.Descriptor) bool {
		if open++; d.Socket != 0 {
			sockets = append(sockets, d)
		}
		return true
	})
	if errors.Is(err, fs.ErrPermission) { // They may still be counted.
		r.failed(errOthersDescriptors)
		return countDescriptors(r, p), nil
	}
	return recordDescriptors(r, p, open, len(sockets), err), sockets
}

var errOthersDescriptors = fmt.Errorf("descriptors of other users' processes: %w", fs.ErrPermission)

func recordDescriptors(r *recorder, p process, open, sockets int, err error) int {
	if errors.Is(err, fs.ErrPermission) {
		err = errOthersDescriptors
	}
	if hasEnded(err) || r.failed(err) {
		return 0
	}
	r.frame(p.member("fds"), appendCells([]byte("open sockets\n"), open, sockets))
	return open
}
