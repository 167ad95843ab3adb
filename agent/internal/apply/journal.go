package apply

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"tunediff/agent/internal/lazy"
)

const (
	journalVersion = 1
	slotSize       = 64 << 10
	keptInPlace    = 100
	keptUndone     = 50
)

var attemptID = lazy.Regexp(`^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// Journal is a folder with a folder for each attempt. That holds record.json, which is written once,
// and two slots for its progress. The slots are overwritten in turn, so a crash leaves one whole, and
// in place, so a full disk cannot keep a revert from being recorded.
type Journal string

// slot is the content of a slot's file, before its padding.
type slot struct {
	Version  int             `json:"version"`
	Sequence int             `json:"sequence"`
	Checksum uint32          `json:"checksum"`
	Progress json.RawMessage `json:"progress"`
}

func (j Journal) path(parts ...string) string {
	return filepath.Join(append([]string{string(j)}, parts...)...)
}

func (j Journal) slotPath(id string, sequence int) string {
	return j.path("attempts", id, fmt.Sprintf("progress-%d.json", sequence%2))
}

// prepare refuses a folder that another user could write to, since it holds commands for root.
func (j Journal) prepare() error {
	if err := os.MkdirAll(j.path("attempts"), 0o700); err != nil {
		return err
	}
	info, err := os.Stat(string(j))
	if err != nil {
		return err
	}
	if info.Mode()&0o022 != 0 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return fmt.Errorf("%s can be changed by another user; make it root's, with chmod 700", j)
	}
	if info.Mode().Perm() == 0o700 { // A disk that has turned read-only must not keep a revert from starting.
		return nil
	}
	return os.Chmod(string(j), 0o700)
}

// lock waits for the right to act. The kernel gives it up for a holder that dies.
func (j Journal) lock(ctx context.Context) (unlock func(), err error) {
	if err := j.prepare(); err != nil {
		return nil, err
	}
	folder, err := os.Open(j.path("attempts"))
	if err != nil {
		return nil, err
	}
	for {
		if err = unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB); err == nil {
			return func() { folder.Close() }, nil
		}
		if err != unix.EWOULDBLOCK || !pause(ctx, pollInterval) {
			folder.Close()
			return nil, fmt.Errorf("cannot lock %s: %w", j, cmp.Or(ctx.Err(), err))
		}
	}
}

// stamp changes whenever an attempt does, so that those who wait need not read the journal.
func (j Journal) stamp() time.Time {
	info, err := os.Stat(j.path("attempts"))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func (j Journal) readSlot(id string) (newest slot, err error) {
	err = fs.ErrNotExist
	for sequence := range 2 {
		var found slot
		text, readErr := os.ReadFile(j.slotPath(id, sequence))
		if readErr != nil && !errors.Is(readErr, fs.ErrNotExist) {
			return slot{}, readErr
		}
		if json.NewDecoder(bytes.NewReader(text)).Decode(&found) != nil {
			continue
		}
		if found.Version > journalVersion {
			return slot{}, fmt.Errorf("attempt %s was recorded by a newer tunediff-agent", id)
		}
		if found.Checksum == crc32.ChecksumIEEE(found.Progress) && found.Sequence > newest.Sequence {
			newest, err = found, nil
		}
	}
	return newest, err
}

// find needs no lock. An attempt that has no whole slot never began.
func (j Journal) find(id string) (p progress, err error) {
	if !attemptID().MatchString(id) {
		return p, fs.ErrNotExist
	}
	found, err := j.readSlot(id)
	if err != nil {
		return p, err
	}
	err = json.Unmarshal(found.Progress, &p)
	return p, err
}

// all returns the attempts, oldest first.
func (j Journal) all() (all []progress, err error) {
	entries, err := os.ReadDir(j.path("attempts"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		p, err := j.find(entry.Name())
		if err == nil {
			all = append(all, p)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	slices.SortFunc(all, func(a, b progress) int { return a.Number - b.Number })
	return all, nil
}

// Attempts lists what the journal holds, oldest first.
func (j Journal) Attempts() ([]Attempt, error) {
	all, err := j.all()
	attempts := []Attempt{}
	for _, p := range all {
		attempts = append(attempts, p.report())
	}
	return attempts, err
}

// create claims the space for an attempt's progress.
func (j Journal) create(id string) error {
	err := os.MkdirAll(j.path("attempts", id), 0o700)
	for sequence := range 2 {
		err = cmp.Or(err, writeDurably(j.slotPath(id, sequence), bytes.Repeat([]byte{' '}, slotSize)))
	}
	for _, folder := range []string{j.path("attempts", id), j.path("attempts"), j.path(), j.path("..")} {
		err = cmp.Or(err, syncFolder(folder))
	}
	if err != nil {
		os.RemoveAll(j.path("attempts", id))
	}
	return err
}

func (j Journal) save(p progress) error {
	previous, err := j.readSlot(p.ID)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	p.SavedAt = time.Now().UTC()
	body, err := json.Marshal(p)
	if err != nil {
		return err
	}
	text, err := json.Marshal(slot{journalVersion, previous.Sequence + 1, crc32.ChecksumIEEE(body), body})
	if err != nil {
		return err
	}
	err = writeDurably(j.slotPath(p.ID, previous.Sequence+1), append(text, bytes.Repeat([]byte{' '}, max(slotSize-len(text), 0))...))
	now := time.Now()
	return cmp.Or(err, os.Chtimes(j.path("attempts"), now, now))
}

func (j Journal) saveRecord(id string, r record) error {
	r.Version = journalVersion
	text, err := json.MarshalIndent(r, "", " ")
	return cmp.Or(err, writeDurably(j.path("attempts", id, "record.json"), text), syncFolder(j.path("attempts", id)))
}

func (j Journal) readRecord(id string) (r record, err error) {
	text, err := os.ReadFile(j.path("attempts", id, "record.json"))
	if err != nil {
		return r, err
	}
	err = json.Unmarshal(text, &r)
	return r, err
}

// prune drops the oldest attempts. Refusals are counted apart, so they cannot push out a way back.
func (j Journal) prune(all []progress) {
	count := map[bool]int{}
	for _, p := range slices.Backward(all) {
		count[p.isInPlace()]++
		if !p.isOpen() && count[p.isInPlace()] > map[bool]int{true: keptInPlace, false: keptUndone}[p.isInPlace()] {
			os.RemoveAll(j.path("attempts", p.ID))
		}
	}
}

// writeDurably overwrites without truncating first, which would give up the file's space.
func writeDurably(name string, text []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err == nil {
		err = cmp.Or(file.Truncate(int64(len(text))), file.Sync())
	}
	return cmp.Or(err, file.Close())
}

func syncFolder(name string) error {
	folder, err := os.Open(name)
	if err != nil {
		return err
	}
	return cmp.Or(folder.Sync(), folder.Close())
}
