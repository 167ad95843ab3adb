package collect

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"
	"unicode/utf8"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/hostfs"
	"tunediff/agent/internal/redact"
)

const maxConfigSize = 2 << 20

// configFiles copies config files from one file system into the bundle, redacted.
type configFiles struct {
	*hostfs.Tree
	r      *recorder
	root   string
	onCopy func(text string) // may be nil
}

// hostFiles reads the host's files with the agent's own rights.
func hostFiles(r *recorder, fs hostfs.FS) (configFiles, error) {
	tree, err := fs.Tree("/", nil)
	if err == nil {
		r.keep(tree)
	}
	return configFiles{Tree: tree, r: r, root: hostRoot}, err
}

// files reads what the process sees, with the process's rights.
func (p process) files(r *recorder) (configFiles, error) {
	who, err := p.identity()
	if err != nil {
		return configFiles{}, err
	}
	root := p.rootName()
	tree, err := p.fs.Tree(p.path("root"), who)
	if errors.Is(err, fs.ErrPermission) && root == hostRoot {
		tree, err = p.fs.Tree("/", who)
	}
	if err == nil {
		r.keep(tree)
	}
	return configFiles{Tree: tree, r: r, root: root}, err
}

// copy stores a file, and returns its text as it is on the host.
func (c configFiles) copy(name string, kind redact.Kind) (string, error) {
	file, err := c.Open(name)
	if errors.Is(err, hostfs.ErrMasked) {
		return "", c.store(bundle.File{Path: name, RealPath: os.DevNull, Mode: "0666"}, kind, nil)
	}
	if err != nil {
		return "", err
	}
	defer file.Close()
	entry, err := describeFile(name, file)
	if err != nil {
		return "", err
	}
	text, err := hostfs.ReadAll(file, name, maxConfigSize)
	if err != nil {
		return "", err
	}
	if c.onCopy != nil {
		c.onCopy(string(text))
	}
	return string(text), c.store(entry, kind, text)
}

// copyMatches stores the files that match a pattern, if any do, and returns their paths.
func (c configFiles) copyMatches(pattern string, kind redact.Kind) (copied []string) {
	names, err := c.Glob(pattern)
	c.r.failed(err)
	for _, name := range names {
		if _, err := c.copy(name, kind); !isMissing(err) && !c.r.failed(err) {
			copied = append(copied, path.Clean(name))
		}
	}
	return copied
}

func (c configFiles) store(entry bundle.File, kind redact.Kind, text []byte) error {
	if bytes.IndexByte(text, 0) >= 0 { // Secrets cannot be found in binary or UTF-16 files.
		return fmt.Errorf("%s is not a plain text file", entry.Path)
	}
	if !utf8.ValidString(entry.Path) || !utf8.ValidString(entry.RealPath) {
		return fmt.Errorf("the path %q is not UTF-8", entry.Path)
	}
	clean, lines := redact.Text(kind, string(text), c.r.session.secrets...)
	entry.Root, entry.Path, entry.RedactedLines = c.root, path.Clean(entry.Path), lines
	c.r.add(len(clean), func(b *bundle.Bundle) { b.AddFile(entry, clean) })
	return nil
}

// folders returns those that exist, without repeats such as /lib for /usr/lib.
func (c configFiles) folders(names ...string) (distinct []string) {
	var seen []string
	for _, name := range names {
		if real, err := c.RealFolder(name); !isMissing(err) && !c.r.failed(err) && !slices.Contains(seen, real) {
			seen, distinct = append(seen, real), append(distinct, name)
		}
	}
	return distinct
}

func describeFile(name string, file *os.File) (bundle.File, error) {
	info, err := file.Stat()
	if err != nil {
		return bundle.File{}, err
	}
	stat := info.Sys().(*syscall.Stat_t)
	return bundle.File{Path: name, RealPath: file.Name(), Mode: fmt.Sprintf("%04o", stat.Mode&0o7777),
		UID: int(stat.Uid), GID: int(stat.Gid)}, nil
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// under makes a path absolute. It does not clean it: what ".." means depends on symbolic links.
func under(folder, name string) string {
	if path.IsAbs(name) {
		return name
	}
	return folder + "/" + name
}
