package hostfs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Replacement is a private file that takes the place of another whole, or not at all.
type Replacement struct {
	*os.File
	target string
}

// Replace starts a file with mode 0600 beside target. Defer Discard, and Commit when it is written.
func Replace(target string) (*Replacement, error) {
	if info, err := os.Stat(target); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot write %s: %w", target, ErrNotRegular)
	}
	file, err := os.CreateTemp(filepath.Dir(target), ".tunediff-*")
	if failure := (*fs.PathError)(nil); errors.As(err, &failure) {
		return nil, fmt.Errorf("cannot write %s: %w", target, failure.Err)
	}
	return &Replacement{File: file, target: target}, err
}

// Commit puts the file in its place.
func (r *Replacement) Commit() error {
	if err := errors.Join(r.Sync(), r.Close()); err != nil {
		return err
	}
	return os.Rename(r.Name(), r.target)
}

// Discard removes the file, unless it was committed.
func (r *Replacement) Discard() {
	r.Close()
	os.Remove(r.Name())
}
