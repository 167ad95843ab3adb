package daemon

import (
	"context"
	"slices"
	"testing"
	"time"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/client"
)

func busyFor(wait time.Duration) error { return &client.Refusal{Status: 429, RetryAfter: wait} }

func TestABusyServerGetsTheBundleAgainWhenItAsked(t *testing.T) {
	const asked = 50 * time.Millisecond
	var attempts []time.Time
	server := &script{upload: func(string) error {
		attempts = append(attempts, time.Now())
		return []error{busyFor(asked), revoked}[len(attempts)-1]
	}}
	runUntil(t, daemonFor(t, server, "old"), revoked)
	if waited := attempts[1].Sub(attempts[0]); waited < asked || !slices.Equal(server.sent, []string{"old", "old"}) {
		t.Errorf("sent %q, %s apart", server.sent, waited)
	}
}

func TestOnlyAnOrderedCaptureEndsTheWaitForABusyServer(t *testing.T) {
	for trigger, ends := range map[bundle.Trigger]bool{bundle.Manual: true, bundle.Schedule: false, bundle.Spike: false} {
		d := daemonFor(t, &script{})
		d.spooled = newSignal()
		d.Spool.Put(trigger, []byte("new"))
		d.spooled.raise()
		limit := map[bool]time.Duration{true: time.Minute, false: 20 * time.Millisecond}[ends]
		ctx, stop := context.WithTimeout(context.Background(), limit)
		d.waitToRetry(ctx, time.Hour, busyFor(time.Hour))
		if ended := ctx.Err() == nil; ended != ends {
			t.Errorf("a %s capture ended the wait: %t", trigger, ended)
		}
		stop()
	}
}
