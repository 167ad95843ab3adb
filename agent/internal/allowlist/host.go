package allowlist

import (
	"errors"
	"os"

	"tunediff/agent/internal/hostfs"
)

const maxFileSize = 2 << 20 // as in a capture

// Disk is a Host on a real file system.
type Disk struct{ *hostfs.Tree }

// Read implements Host.
func (d Disk) Read(name string) (real, text string, err error) {
	file, err := d.Open(name)
	if errors.Is(err, hostfs.ErrMasked) {
		return os.DevNull, "", nil
	}
	if err != nil {
		return "", "", err
	}
	defer file.Close()
	data, err := hostfs.ReadAll(file, name, maxFileSize)
	return file.Name(), string(data), err
}
