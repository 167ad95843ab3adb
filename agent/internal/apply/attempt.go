// Package apply carries out plans on this host, and undoes those that are not confirmed in time.
//
// The journal is the only state. Whoever holds its lock may act: the applier, a watchdog, or the
// operator's command. So any of them can finish what another began, after a kill or a reboot.
package apply

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// State is where an attempt stands.
type State string

// The states, as the server knows them.
const (
	Applying   State = "applying"
	Waiting    State = "waiting" // in place and checked, but not confirmed
	Confirmed  State = "confirmed"
	Reverting  State = "reverting"
	Refused    State = "refused"     // nothing was touched
	Reverted   State = "reverted"    // by the host itself
	RolledBack State = "rolled-back" // on someone's order
	Stuck      State = "stuck"       // it could not be undone
)

// IsUndone reports whether nothing of the attempt is on the host.
func (s State) IsUndone() bool { return s == Refused || s == Reverted || s == RolledBack }

// Step is one part of the work.
type Step struct {
	Name   string `json:"name"`
	Status string `json:"status"` // running, done or failed
	Detail string `json:"detail"`
}

// Value is a setting as the running kernel or program has it. Nil is unknown, and Note says why.
type Value struct {
	Key      string  `json:"key"`
	Service  *string `json:"service"`
	Before   *string `json:"before"`
	Expected *string `json:"expected"`
	Live     *string `json:"live"`
	Note     string  `json:"note"`
}

// Attempt is one plan on this host, as the server and the operator see it.
type Attempt struct {
	ID              string    `json:"attempt"`
	Change          string    `json:"change"`
	StartedAt       time.Time `json:"started_at"`
	Files           []string  `json:"files"`
	State           State     `json:"state"`
	Cause           string    `json:"cause"`
	RevertInSeconds *int      `json:"revert_in_seconds"`
	Steps           []Step    `json:"steps"`
	Values          []Value   `json:"values"`
}

// progress is the part of an attempt's journal that changes.
type progress struct {
	Attempt
	Number   int           `json:"number"` // in the order of arrival; clocks can be set back
	SavedAt  time.Time     `json:"saved_at"`
	Boot     string        `json:"boot"`
	Deadline time.Duration `json:"deadline"` // since that boot

	// Each is saved before what it announces, so a revert may do too much but never too little.
	Touched   bool              `json:"touched"`
	Activated []string          `json:"activated"` // services
	Disturbed map[string]string `json:"disturbed"` // the boot in which each may have been brought down
	Undoing   bool              `json:"undoing"`

	WasConfirmed bool   `json:"was_confirmed"`
	Goal         State  `json:"goal"`   // of a revert
	Reason       string `json:"reason"` // for it
	Retries      int    `json:"retries"`
}

// isOpen reports whether the host owes the attempt more work, so that no other may start.
// A confirmed attempt whose rollback could not even begin is still wholly in place.
func (p progress) isOpen() bool {
	if p.State == Stuck {
		return p.Undoing || !p.WasConfirmed
	}
	return !p.State.IsUndone() && p.State != Confirmed
}

func (p progress) isInPlace() bool { return !p.State.IsUndone() }

func (p progress) isOverdue() bool { return p.Boot != bootID() || sinceBoot() >= p.Deadline }

func (p progress) report() Attempt {
	a := p.Attempt
	a.Files, a.Steps, a.Values = append([]string{}, a.Files...), append([]Step{}, a.Steps...), append([]Value{}, a.Values...)
	if a.State == Waiting {
		left := 0
		if !p.isOverdue() {
			left = int(math.Ceil((p.Deadline - sinceBoot()).Seconds()))
		}
		a.RevertInSeconds = &left
	}
	return a
}

func (p progress) hasActivated(service string) bool { return slices.Contains(p.Activated, service) }

func (p *progress) disturb(a activation) {
	if p.Disturbed == nil {
		p.Disturbed = map[string]string{}
	}
	p.Disturbed[a.Service.Name] = bootID()
}

// sinceBoot is a clock that nobody can set, and that runs on while the host is suspended.
func sinceBoot() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now)
	return time.Duration(now.Nano())
}

// bootID also changes when a system container starts again under the same kernel.
func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	first, _ := readProcess(1)
	return fmt.Sprintf("%s/%d", strings.TrimSpace(string(id)), first.Started)
}
