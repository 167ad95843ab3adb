// Package spool keeps bundles on disk until the server has them.
package spool

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/hostfs"
)

const (
	suffix      = ".tar.gz"
	maxInMemory = 4
)

// Limits bound a spool. The newest bundle is kept whatever its size.
type Limits struct {
	Bundles int
	Bytes   int64
}

// DefaultLimits hold five days of the default schedule.
var DefaultLimits = Limits{Bundles: 500, Bytes: 64 << 20}

type entry struct {
	name string
	size int64
	data []byte // only if the disk would not take it
}

func (e entry) has(trigger bundle.Trigger) bool {
	return strings.HasSuffix(e.name, string(trigger)+suffix)
}

func (e entry) isRoutine() bool { return e.has(bundle.Schedule) || e.has(bundle.Startup) }

func (e entry) isInMemory() bool { return e.data != nil }

// Spool is a queue of bundles, the oldest first. One process holds it at a time.
type Spool struct {
	folder *os.File
	limits Limits
	say    func(format string, values ...any)

	mutex   sync.Mutex
	entries []entry
	last    uint64 // Bundles are numbered, because a clock can step back.
}

// Open takes over a folder, with the bundles that an earlier run left in it.
func Open(dir string, limits Limits, say func(string, ...any)) (*Spool, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		folder.Close()
		return nil, fmt.Errorf("another tunediff-agent is already running on %s", dir)
	}
	s := &Spool{folder: folder, limits: limits, say: say}
	files, err := os.ReadDir(dir)
	for _, file := range files {
		prefix, _, _ := strings.Cut(file.Name(), "-")
		number, notNumbered := strconv.ParseUint(prefix, 10, 64)
		if info, err := file.Info(); err == nil && notNumbered == nil && strings.HasSuffix(file.Name(), suffix) {
			s.entries, s.last = append(s.entries, entry{name: file.Name(), size: info.Size()}), max(s.last, number)
		} else if prefix == ".tunediff" { // A write that was cut off.
			os.Remove(s.path(file.Name()))
		}
	}
	return s, err
}

// Close lets another process open the spool.
func (s *Spool) Close() { s.folder.Close() }

// Put adds a bundle. A host whose disk is full needs to be heard, so it then waits in memory.
func (s *Spool) Put(trigger bundle.Trigger, data []byte) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.last++
	added := entry{name: fmt.Sprintf("%012d-%s%s", s.last, trigger, suffix), size: int64(len(data))}
	for len(s.entries) > 0 && (len(s.entries) >= s.limits.Bundles || s.size()+added.size > s.limits.Bytes) {
		s.drop(max(0, slices.IndexFunc(s.entries, entry.isRoutine)))
	}
	if err := s.write(added.name, data); err != nil {
		s.say("Keeping a bundle in memory only: %v", err)
		added.data = data
		if s.inMemory() >= maxInMemory {
			s.drop(slices.IndexFunc(s.entries, entry.isInMemory))
		}
	}
	s.entries = append(s.entries, added)
}

// Oldest returns the next bundle to send, which stays until Remove. The name is empty if there is none.
func (s *Spool) Oldest() (name string, data []byte) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for len(s.entries) > 0 {
		first := s.entries[0]
		if first.isInMemory() {
			return first.name, first.data
		}
		data, err := os.ReadFile(s.path(first.name))
		if err == nil {
			return first.name, data
		}
		s.say("Skipped a waiting bundle: %v", err)
		s.entries = slices.Delete(s.entries, 0, 1)
	}
	return "", nil
}

// Remove forgets a bundle.
func (s *Spool) Remove(name string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.remove(name)
}

// Len is the number of bundles that wait.
func (s *Spool) Len() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return len(s.entries)
}

// Holds reports whether a bundle with this trigger waits.
func (s *Spool) Holds(trigger bundle.Trigger) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.ContainsFunc(s.entries, func(e entry) bool { return e.has(trigger) })
}

func (s *Spool) drop(index int) {
	s.say("The spool is full, so %s was dropped", s.entries[index].name)
	s.remove(s.entries[index].name)
}

func (s *Spool) remove(name string) {
	os.Remove(s.path(name))
	s.entries = slices.DeleteFunc(s.entries, func(e entry) bool { return e.name == name })
}

func (s *Spool) write(name string, data []byte) error {
	file, err := hostfs.Replace(s.path(name))
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := file.Write(data); err != nil {
		return err
	}
	return cmp.Or(file.Commit(), s.folder.Sync())
}

func (s *Spool) path(name string) string { return filepath.Join(s.folder.Name(), name) }

func (s *Spool) size() (total int64) {
	for _, e := range s.entries {
		total += e.size
	}
	return total
}

func (s *Spool) inMemory() (count int) {
	for _, e := range s.entries {
		if e.isInMemory() {
			count++
		}
	}
	return count
}
