package hostfs

import (
	"bytes"
	"io"
	"io/fs"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// Descriptor is one that a process has open. Socket is the inode of its socket, or 0 if it is something else.
type Descriptor struct {
	Number int
	Socket uint64
}

// EachDescriptor visits a /proc/PID/fd folder in order, from a number on, until visit returns false.
// known gives the socket that a descriptor is sure to be, or 0, and may be nil.
//
// Listing an entry costs the kernel as much as reading it. Descriptors are mostly
// consecutive, so the next number is simply tried, and the folder is listed only across a gap.
func (f FS) EachDescriptor(folder string, from int, known func(number int) uint64, visit func(Descriptor) bool) error {
	dir, err := f.Dir(folder)
	if err != nil {
		return err
	}
	defer dir.Close()
	var listed []int
	var target [32]byte
	for number := from; ; {
		found := Descriptor{Number: number}
		if known != nil {
			found.Socket = known(number)
		}
		var err error
		if found.Socket == 0 {
			var size int
			size, err = unix.Readlinkat(int(dir), strconv.Itoa(number), target[:])
			if digits, ok := bytes.CutPrefix(target[:max(size, 0)], []byte("socket:[")); ok {
				found.Socket, _ = strconv.ParseUint(string(bytes.TrimSuffix(digits, []byte("]"))), 10, 64)
			}
		}
		if err == unix.EACCES || err == unix.EPERM {
			return &fs.PathError{Op: "readlink", Path: folder, Err: err}
		}
		if err != unix.ENOENT && err != unix.ESRCH {
			if !visit(found) {
				return nil
			}
		} else if len(listed) == 0 {
			if listed, err = f.descriptorsAfter(dir, number); len(listed) == 0 {
				return err
			}
		}
		if number++; len(listed) > 0 {
			number, listed = listed[0], listed[1:]
		}
	}
}

func (f FS) descriptorsAfter(dir Dir, number int) (numbers []int, err error) {
	const dots = 2 // "." and ".." come first, and then a descriptor's position is its number.
	position, batch := int64(dots+number+1), 32
	if !f.IsLive() {
		position, batch = 0, 0
	}
	if _, err := unix.Seek(int(dir), position, io.SeekStart); err != nil {
		return nil, err
	}
	entries, err := dir.Entries(batch)
	for _, entry := range entries {
		if later, _ := strconv.Atoi(entry.Name); later > number {
			numbers = append(numbers, later)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}
