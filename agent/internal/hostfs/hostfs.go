// Package hostfs reads a host's files under an injected root, so that
// collectors run the same on a live machine and on a fixture.
package hostfs

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// ErrTooLarge means that a file is over its size cap.
var ErrTooLarge = errors.New("larger than the size cap")

const maxKernelFile = 1 << 20

// FS is the folder that stands for "/". Its methods are for paths that the
// agent chooses. A path that another process chooses goes through a Tree.
type FS string

// Path is the name by which the agent reaches the host's file.
func (f FS) Path(name string) string { return filepath.Join(string(f), name) }

// Open opens a file without handing it to Go's poller, which would cost
// several system calls for each file of /proc.
func (f FS) Open(name string) (*os.File, error) {
	fd, err := openat(unix.AT_FDCWD, f.Path(name), unix.O_RDONLY)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return os.NewFile(uintptr(fd), name), nil
}

// Read returns the text of a kernel file.
func (f FS) Read(name string) ([]byte, error) {
	file, err := f.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(file, name, maxKernelFile)
}

// Line returns a one-line file's text, or "" if it cannot be read.
func (f FS) Line(name string) string {
	text, _ := f.Read(name)
	return strings.TrimSpace(string(text))
}

// Names lists a folder in the kernel's order: up to limit entries, or all if limit is 0.
func (f FS) Names(name string, limit int) ([]string, error) {
	dir, err := f.Open(name)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(limit)
	if err == io.EOF {
		err = nil
	}
	return names, err
}

// Readlink returns the target of a symbolic link.
func (f FS) Readlink(name string) (string, error) { return os.Readlink(f.Path(name)) }

// Stat describes the file that name leads to.
func (f FS) Stat(name string) (fs.FileInfo, error) { return os.Stat(f.Path(name)) }

// ReadAll reads to the end, and fails rather than return a cut-off text.
func ReadAll(r io.Reader, name string, limit int64) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(text)) > limit {
		return nil, &fs.PathError{Op: "read", Path: name, Err: ErrTooLarge}
	}
	return text, err
}

// Reread replaces the buffer's content with the current text of an open kernel file.
func Reread(file *os.File, buffer *bytes.Buffer) error {
	buffer.Reset()
	size, err := buffer.ReadFrom(io.NewSectionReader(file, 0, maxKernelFile+1))
	if size > maxKernelFile {
		return &fs.PathError{Op: "read", Path: file.Name(), Err: ErrTooLarge}
	}
	return err
}

func openat(dir int, name string, flags int) (int, error) {
	for {
		fd, err := unix.Openat(dir, name, flags|unix.O_CLOEXEC, 0)
		if err != unix.EINTR {
			return fd, err
		}
	}
}
