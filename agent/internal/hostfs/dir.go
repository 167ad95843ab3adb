package hostfs

import (
	"encoding/binary"
	"io/fs"
	"sync"

	"golang.org/x/sys/unix"
)

// Dir is an open folder of kernel files. Reading through it costs no more system calls than it must.
type Dir int

// Entry is an item of a folder.
type Entry struct {
	Name  string
	IsDir bool
}

var listings = sync.Pool{New: func() any { return new([8 << 10]byte) }}

// Dir opens a folder.
func (f FS) Dir(name string) (Dir, error) {
	fd, err := openat(unix.AT_FDCWD, f.Path(name), unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return -1, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return Dir(fd), nil
}

// Close releases the folder.
func (d Dir) Close() { unix.Close(int(d)) }

// Entries lists the folder in the kernel's order: up to limit entries, or all if limit is 0.
func (d Dir) Entries(limit int) (entries []Entry, err error) {
	buffer := listings.Get().(*[8 << 10]byte)
	defer listings.Put(buffer)
	const lengthAt, typeAt, nameAt = 16, 18, 19 // in struct linux_dirent64
	const shortestEntry, longestEntry = 24, 280
	for {
		room := len(buffer)
		if limit > 0 { // The kernel does work for each entry that fits.
			room = min(room, longestEntry+shortestEntry*(limit-len(entries)))
		}
		size, err := unix.Getdents(int(d), buffer[:room])
		if err == unix.EINTR {
			continue
		}
		if size <= 0 {
			return entries, err
		}
		for rest := buffer[:size]; len(rest) > nameAt; {
			length := binary.NativeEndian.Uint16(rest[lengthAt:])
			if name := unix.ByteSliceToString(rest[nameAt:length]); name != "." && name != ".." {
				if entries = append(entries, Entry{name, rest[typeAt] == unix.DT_DIR}); len(entries) == limit {
					return entries, nil
				}
			}
			rest = rest[length:]
		}
	}
}

// ReadPublic returns up to 4 KiB of a file that everyone may read, in the buffer's memory.
func (d Dir) ReadPublic(name string, buffer *[]byte) ([]byte, error) {
	fd, err := openat(int(d), name, unix.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IROTH == 0 {
		return nil, fs.ErrPermission
	}
	if cap(*buffer) == 0 {
		*buffer = make([]byte, 4<<10)
	}
	size, err := unix.Read(fd, (*buffer)[:4<<10])
	return (*buffer)[:max(size, 0)], err
}
