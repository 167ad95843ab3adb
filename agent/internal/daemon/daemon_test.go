package daemon

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/client"
)

func TestRetriesAnOutageDropsABadBundleAndStopsWhenRevoked(t *testing.T) {
	revoked := &client.Refusal{Status: 401}
	answers := []error{errors.New("connection refused"), nil, &client.Refusal{Status: 422}, revoked}
	var sent []string
	err := Daemon{
		Interval: time.Millisecond, Duration: time.Minute, Say: func(string, ...any) {},
		Capture: func(_ context.Context, trigger bundle.Trigger, duration time.Duration) ([]byte, error) {
			return []byte(string(trigger) + " " + duration.String()), nil
		},
		Upload: func(_ context.Context, captured []byte) (client.Receipt, error) {
			sent = append(sent, string(captured))
			return client.Receipt{}, answers[len(sent)-1]
		},
	}.Run(context.Background())
	if err != revoked || !slices.Equal(sent[1:], []string{sent[0], "schedule 1m0s", "schedule 1m0s"}) {
		t.Errorf("sent %v, then %v", sent, err)
	}
}

func TestTheFirstCaptureIsShort(t *testing.T) {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	var first string
	err := Daemon{Interval: time.Hour, Duration: time.Minute,
		Capture: func(_ context.Context, trigger bundle.Trigger, duration time.Duration) ([]byte, error) {
			first = string(trigger) + " " + duration.String()
			stop()
			return nil, nil
		},
	}.Run(ctx)
	if err != nil || first != "startup 10s" {
		t.Errorf("got %q, %v", first, err)
	}
}

func TestAFullQueueDropsItsOldest(t *testing.T) {
	waiting := make(chan []byte, 2)
	for _, captured := range []string{"a", "b", "c"} {
		Daemon{Say: func(string, ...any) {}}.enqueue(waiting, []byte(captured))
	}
	if got := string(<-waiting) + string(<-waiting); got != "bc" {
		t.Errorf("got %s", got)
	}
}
