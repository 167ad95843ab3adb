package collect

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// Telling a socket from a file costs a system call. So between the edges it is done
// only for an nginx worker that could be near worker_connections, and for this many in all.
const (
	routineDescriptorBudget = 2048
	// A process with fewer than this, and no listener, is counted at the edges only.
	fewDescriptors = 64
	crowdedWorker  = 384
)

// descriptorTable passes the holder of each socket from the collector that reads descriptors to the census.
type descriptorTable struct {
	lock    sync.Mutex
	holders map[uint64]int32
}

func (t *descriptorTable) add(pid int, inodes []uint64) {
	t.lock.Lock()
	defer t.lock.Unlock()
	if t.holders == nil {
		t.holders = make(map[uint64]int32, len(inodes))
	}
	for _, inode := range inodes {
		t.holders[inode] = int32(pid)
	}
}

func (t *descriptorTable) take() map[uint64]int32 {
	t.lock.Lock()
	defer t.lock.Unlock()
	holders := t.holders
	t.holders = nil
	return holders
}

// countDescriptors records how many a process has open and, if that is at most limit,
// how many are sockets. It returns the count, and those sockets.
func countDescriptors(r *recorder, p process, limit int) (open int, inodes []uint64) {
	open, names, err := p.descriptors(limit)
	if errors.Is(err, fs.ErrPermission) {
		err = fmt.Errorf("descriptors of other users' processes: %w", fs.ErrPermission)
	}
	if hasEnded(err) || r.failed(err) {
		return 0, nil
	}
	sockets := -1
	if open <= limit {
		if inodes, err = p.socketInodes(names); err == nil {
			sockets = len(inodes)
		}
	}
	r.frame(p.member("fds"), appendCells([]byte("open sockets\n"), open, sockets))
	return open, inodes
}

// descriptors counts a process's descriptors, and names them if there are at most limit.
func (p process) descriptors(limit int) (open int, names []string, err error) {
	// Since Linux 6.2 the folder's size is the count, which saves listing it.
	if info, err := p.fs.Stat(p.path("fd")); err == nil && p.fs.IsLive() && info.Sys().(*syscall.Stat_t).Size > int64(limit) {
		return int(info.Size()), nil, nil
	}
	names, err = p.fs.Names(p.path("fd"), 0)
	return len(names), names, err
}

// socketInodes returns the inode of each of the named descriptors that is a socket.
func (p process) socketInodes(descriptors []string) (inodes []uint64, err error) {
	if len(descriptors) == 0 {
		return nil, nil
	}
	dir, err := p.fs.Dir(p.path("fd"))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	target := make([]byte, 32)
	for _, name := range descriptors {
		size, err := unix.Readlinkat(int(dir), name, target)
		if errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
		if number, ok := bytes.CutPrefix(target[:max(size, 0)], []byte("socket:[")); ok {
			inode, _ := strconv.ParseUint(string(bytes.TrimSuffix(number, []byte("]"))), 10, 64)
			inodes = append(inodes, inode)
		}
	}
	return inodes, nil
}
