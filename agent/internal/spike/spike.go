// Package spike notices, from cheap counters, that trouble has started. It only
// decides when to capture: whether anything is wrong is for the server's rules.
package spike

import (
	"fmt"
	"time"
)

const (
	window = 10 * time.Second
	// Trouble that comes back within this time has not started anew.
	calm = time.Minute
)

// Signal is something that the detector watches.
type Signal struct {
	Kind, Unit string
	Threshold  int // of its rise within the window
}

// The signals. A burst of connections overflows even a healthy queue a few dozen times.
var (
	Overflows   = Signal{"listen-overflows", "accept-queue overflows", 100}
	Drops       = Signal{"packet-drops", "dropped packets", 100}
	OOMKills    = Signal{"oom-kill", "out-of-memory kills", 1}
	CPUStall    = Signal{"pressure", "ms of waiting for a CPU", 8000}
	MemoryStall = Signal{"pressure", "ms of waiting for memory", 1000}
	IOStall     = Signal{"pressure", "ms with all work waiting for a disk", 3000}

	signals = []Signal{OOMKills, Overflows, Drops, MemoryStall, IOStall, CPUStall}
)

// Counter is one source of a signal.
type Counter struct {
	Signal Signal
	Source string
}

type step struct {
	at    time.Time
	rises map[Signal]int
}

// Detector compares each reading with the last.
type Detector struct {
	MinInterval time.Duration

	previous map[Counter]int
	steps    []step
	troubled map[Signal]time.Time
	began    time.Time
	fired    time.Time
}

// Observe returns why a capture should start now, or "".
func (d *Detector) Observe(now time.Time, reading map[Counter]int) (reason string) {
	if d.troubled == nil {
		d.troubled, d.began = map[Signal]time.Time{}, now
	}
	rises := map[Signal]int{}
	for counter, value := range reading {
		// A counter that is new, or that was reset, has not risen.
		if before, known := d.previous[counter]; known && value > before {
			rises[counter.Signal] += value - before
		}
	}
	d.previous, d.steps = reading, append(d.steps, step{now, rises})
	for now.Sub(d.steps[0].at) >= window {
		d.steps = d.steps[1:]
	}
	// What is already going on is in the capture that the agent makes as it starts.
	mayFire := now.Sub(d.began) > window && (d.fired.IsZero() || now.Sub(d.fired) >= d.MinInterval)
	for _, signal := range signals {
		total := 0
		for _, s := range d.steps {
			total += s.rises[signal]
		}
		if total < signal.Threshold {
			continue
		}
		if last := d.troubled[signal]; mayFire && reason == "" && (last.IsZero() || now.Sub(last) > calm) {
			reason, d.fired = fmt.Sprintf("%s: %d %s within %s", signal.Kind, total, signal.Unit, window), now
		}
		d.troubled[signal] = now
	}
	return reason
}
