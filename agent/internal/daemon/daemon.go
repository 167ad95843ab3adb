// Package daemon captures on a schedule and delivers the bundles.
package daemon

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"time"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/client"
)

const (
	startupDuration = 10 * time.Second
	maxWaiting      = 16 // four hours of the default schedule
	firstRetry      = time.Second
	slowestRetry    = 5 * time.Minute
)

// Request is a capture to make.
type Request struct {
	Trigger  bundle.Trigger
	Reason   string
	Duration time.Duration
}

// Daemon is the long-running agent.
type Daemon struct {
	Interval, Duration time.Duration
	Capture            func(context.Context, Request) ([]byte, error)
	Spikes             <-chan string // the reason for each capture outside the schedule; may be nil
	Upload             func(context.Context, []byte) (client.Receipt, error)
	Say                func(format string, values ...any)
}

// Run returns nil when ctx ends, or an error when the server rejects the credential.
func (d Daemon) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	waiting := make(chan []byte, maxWaiting)
	captured := make(chan struct{})
	go func() {
		defer close(captured)
		d.captureOnSchedule(ctx, waiting)
	}()
	defer func() {
		cancel()
		<-captured
	}()
	for {
		select {
		case <-ctx.Done():
			return nil
		case next := <-waiting:
			if err := d.deliver(ctx, next); err != nil {
				return err
			}
		}
	}
}

// captureOnSchedule never waits for the server: an outage is when captures matter most.
func (d Daemon) captureOnSchedule(ctx context.Context, waiting chan []byte) {
	request := Request{Trigger: bundle.Startup, Duration: min(startupDuration, d.Duration)}
	for {
		next := time.Now().Add(jittered(d.Interval))
		captured, err := d.Capture(ctx, request)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			d.Say("The capture failed: %v", err)
		} else {
			d.enqueue(waiting, captured)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(next)):
			request = Request{Trigger: bundle.Schedule, Duration: d.Duration}
		case reason := <-d.Spikes:
			d.Say("Capturing a spike: %s", reason)
			request = Request{Trigger: bundle.Spike, Reason: reason, Duration: d.Duration}
		}
	}
}

func (d Daemon) enqueue(waiting chan []byte, captured []byte) {
	if len(waiting) == cap(waiting) {
		select {
		case <-waiting:
			d.Say("Dropped the oldest of %d bundles that wait for the server", cap(waiting))
		default:
		}
	}
	waiting <- captured
}

func (d Daemon) deliver(ctx context.Context, captured []byte) error {
	for pause := firstRetry; ; pause = min(2*pause, slowestRetry) {
		receipt, err := d.Upload(ctx, captured)
		if ctx.Err() != nil {
			return nil
		}
		if err == nil {
			d.Say("Uploaded bundle %s (%d KiB)", receipt.ID, (len(captured)+1023)/1024)
			return nil
		}
		wait := jittered(pause)
		if refusal := (*client.Refusal)(nil); errors.As(err, &refusal) {
			if refusal.Status == http.StatusUnauthorized {
				return err
			}
			if refusal.BlamesBundle() {
				d.Say("Dropped a bundle: %v", err)
				return nil
			}
			wait = max(wait, min(refusal.RetryAfter, slowestRetry))
		}
		d.Say("Upload failed, trying again in %s: %v", wait.Round(time.Second), err)
		if !sleep(ctx, wait) {
			return nil
		}
	}
}

// jittered varies a period by a tenth either way, so that a fleet started together drifts apart.
func jittered(period time.Duration) time.Duration {
	return period - period/10 + rand.N(period/5+1)
}

func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
