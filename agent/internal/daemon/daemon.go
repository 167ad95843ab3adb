// Package daemon captures on a schedule, delivers the bundles, and carries out the server's orders.
package daemon

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/client"
	"tunediff/agent/internal/spool"
)

const startupDuration = 10 * time.Second

// Request is a capture to make.
type Request struct {
	Trigger  bundle.Trigger
	Reason   string
	Duration time.Duration
}

// Captured is a bundle, and the ID in its manifest.
type Captured struct {
	ID      string
	Archive []byte
}

// Server is the part of the client that the daemon calls.
type Server interface {
	Poll(context.Context, client.Poll) (client.Answer, error)
	Upload(context.Context, []byte) (client.Receipt, error)
}

// Daemon is the long-running agent.
type Daemon struct {
	Interval, Duration time.Duration
	Capture            func(context.Context, Request) (Captured, error)
	Spikes             <-chan string // the reason for each capture outside the schedule; may be nil
	Server             Server
	Spool              *spool.Spool
	Identify           func() client.Machine
	Handlers           map[string]Handler    // by kind of order; the daemon adds "collect" and "watch-load"
	Statuses           map[string]func() any // by feature, sent with each poll; each must answer at once
	Say                func(format string, values ...any)

	second    time.Duration // shorter in tests
	capturing sync.Mutex
	floor     floor
	paused    atomic.Bool
	orders    orderBook
	// Each wakes a loop that is waiting.
	spooled, reconnected, reported signal
	signalsMade                    sync.Once
}

// PollSoon sends the statuses without waiting for the next poll.
func (d *Daemon) PollSoon() {
	d.makeSignals()
	d.reported.raise()
}

func (d *Daemon) makeSignals() {
	d.signalsMade.Do(func() { d.spooled, d.reconnected, d.reported = newSignal(), newSignal(), newSignal() })
}

// Run returns nil when ctx ends, or an error when the server rejects this host's identity.
func (d *Daemon) Run(parent context.Context) error {
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	if d.second == 0 {
		d.second = time.Second
	}
	d.makeSignals()
	d.orders.open(d)
	polled := newSignal()
	var loops sync.WaitGroup
	for _, loop := range []func(){
		func() { d.captureOnSchedule(ctx) },
		func() { stop(d.poll(ctx, polled.raise)) },
		func() { sleep(ctx, time.Hour, polled); stop(d.deliver(ctx)) }, // The first poll tells a clone or a retired host not to.
	} {
		loops.Add(1)
		go func() { defer loops.Done(); loop() }()
	}
	loops.Wait()
	d.orders.working.Wait()
	if parent.Err() != nil {
		return nil
	}
	return context.Cause(ctx)
}

// captureOnSchedule never waits for the server: an outage is when captures matter most.
func (d *Daemon) captureOnSchedule(ctx context.Context) {
	request := Request{Trigger: bundle.Startup, Duration: min(startupDuration, d.Duration)}
	for {
		next := time.Now().Add(jittered(d.Interval))
		turn, done := d.floor.borrow(ctx)
		if !d.paused.Load() && turn.Err() == nil {
			if request.Trigger == bundle.Spike {
				d.Say("Capturing a spike: %s", request.Reason)
			}
			if _, err := d.capture(turn, request, func() {}); err != nil && turn.Err() == nil {
				d.Say("The capture failed: %v", err)
			}
		}
		done()
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(next)):
			request = Request{Trigger: bundle.Schedule, Duration: d.Duration}
		case reason := <-d.Spikes:
			request = Request{Trigger: bundle.Spike, Reason: reason, Duration: d.Duration}
		}
	}
}

// capture waits its turn, so that orders never multiply the agent's cost, and spools the bundle.
func (d *Daemon) capture(ctx context.Context, request Request, started func()) (id string, err error) {
	d.capturing.Lock()
	defer d.capturing.Unlock()
	return d.captureInTurn(ctx, request, started)
}

func (d *Daemon) captureInTurn(ctx context.Context, request Request, started func()) (id string, err error) {
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	started()
	captured, err := d.Capture(ctx, request)
	if err != nil {
		return "", err
	}
	if ctx.Err() != nil && request.Trigger != bundle.Spike { // A spike that is cut short may explain the shutdown.
		return "", ctx.Err()
	}
	d.Spool.Put(request.Trigger, captured.Archive)
	d.spooled.raise()
	return captured.ID, nil
}

// jittered varies a period by a tenth either way, so that a fleet started together drifts apart.
func jittered(period time.Duration) time.Duration {
	return period - period/10 + rand.N(period/5+1)
}

// signal wakes one waiter, now or when it next waits.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// sleep ends early when wake, which may be nil, is raised. It reports whether to go on.
func sleep(ctx context.Context, duration time.Duration, wake signal) bool {
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(duration):
	}
	return ctx.Err() == nil
}

// backOff waits after a failure. Nothing shortens a wait that the server asked for.
func backOff(ctx context.Context, pause time.Duration, cause error, wake signal) bool {
	asked := client.AsRefusal(cause).RetryAfter
	return sleep(ctx, asked, nil) && sleep(ctx, jittered(pause), wake)
}
