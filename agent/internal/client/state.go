package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"tunediff/agent/internal/hostfs"
)

const stateFile = "enrollment.json"

// ErrNotEnrolled means that the state folder holds no enrolment.
var ErrNotEnrolled = errors.New("this host is not enrolled")

// Enrollment is what the agent keeps between runs.
type Enrollment struct {
	Route
	HostID     string `json:"host_id"`
	Credential string `json:"credential"`
}

// DefaultStateDir is /var/lib/tunediff-agent for root, and the XDG state folder for others.
func DefaultStateDir(uid int) string {
	if uid == 0 {
		return "/var/lib/tunediff-agent"
	}
	base := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(base) {
		base = filepath.Join(os.Getenv("HOME"), ".local/state")
	}
	return filepath.Join(base, "tunediff-agent")
}

// SpoolDir is where bundles wait for the server.
func SpoolDir(stateDir string) string { return filepath.Join(stateDir, "spool") }

// Load reads the enrolment that is kept in a state folder.
func Load(dir string) (Enrollment, error) {
	var enrollment Enrollment
	name := filepath.Join(dir, stateFile)
	text, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return enrollment, fmt.Errorf("%w (there is no %s); run tunediff-agent enroll", ErrNotEnrolled, name)
	}
	if err != nil {
		return enrollment, err
	}
	if json.Unmarshal(text, &enrollment) != nil || enrollment.Server == "" || enrollment.Credential == "" {
		return Enrollment{}, fmt.Errorf("%s is damaged; run tunediff-agent enroll --force", name)
	}
	return enrollment, nil
}

// Slot is room for a new enrolment. It is made before a token is spent, so a
// folder that cannot be written costs no token.
type Slot struct{ *hostfs.Replacement }

// NewSlot prepares a state folder. What it holds stays until Save.
func NewSlot(dir string) (Slot, error) {
	if err := os.MkdirAll(SpoolDir(dir), 0o700); err != nil {
		return Slot{}, err
	}
	file, err := hostfs.Replace(filepath.Join(dir, stateFile))
	return Slot{file}, err
}

// Save keeps the enrolment, readable by its owner only, and safe from a power cut.
func (s Slot) Save(enrollment Enrollment) error {
	if err := json.NewEncoder(s).Encode(enrollment); err != nil {
		return err
	}
	if err := s.Commit(); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(s.Name()))
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}
