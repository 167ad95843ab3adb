package apply

import (
	"context"
	"slices"
	"time"
)

const guardInterval = 250 * time.Millisecond

// Guard reverts whatever falls due, until no attempt needs watching. It takes the lock at least
// once, so it outlasts the work of whoever started it.
func (a *Applier) Guard(ctx context.Context) error {
	for {
		var watched []progress
		var stamp time.Time
		err := a.locked(ctx, func(all []progress) error {
			stamp = a.journal.stamp()
			watched = slices.DeleteFunc(all, func(p progress) bool { return !p.needsWatching() })
			return nil
		})
		if err == nil && !a.unsaved.isEmpty() && pause(ctx, retryAfter) {
			continue
		}
		if err == nil && len(watched) == 0 {
			return nil
		}
		if err != nil && ctx.Err() == nil { // Giving up would leave a change unguarded.
			a.say("Cannot read the journal: %v", err)
			pause(ctx, retryAfter)
		}
		for pause(ctx, guardInterval) && err == nil && a.journal.stamp().Equal(stamp) && !slices.ContainsFunc(watched, progress.isOverdue) {
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

func (p progress) needsWatching() bool {
	return p.isOpen() && (p.State != Stuck || p.Retries < maxRetries)
}

// guardAlways is the applier's own watch, which backs up the watchdogs and begins after a reboot.
func (a *Applier) guardAlways(ctx context.Context) {
	for {
		stamp := a.journal.stamp()
		if a.Guard(ctx) != nil {
			return
		}
		for a.journal.stamp().Equal(stamp) {
			if !pause(ctx, time.Second) {
				return
			}
		}
	}
}

// Recover reverts what is due now, and leaves a watchdog for what is not due yet.
func (a *Applier) Recover(ctx context.Context) error {
	return a.locked(ctx, func(all []progress) error {
		if slices.ContainsFunc(all, progress.needsWatching) {
			return a.StartWatchdog()
		}
		return nil
	})
}
