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
		Capture: func(_ context.Context, request Request) ([]byte, error) {
			return []byte(string(request.Trigger) + " " + request.Duration.String()), nil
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
		Capture: func(_ context.Context, request Request) ([]byte, error) {
			first = string(request.Trigger) + " " + request.Duration.String()
			stop()
			return nil, nil
		},
	}.Run(ctx)
	if err != nil || first != "startup 10s" {
		t.Errorf("got %q, %v", first, err)
	}
}

func TestASpikeDoesNotWaitForTheSchedule(t *testing.T) {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	spikes := make(chan string, 1)
	spikes <- "oom-kill: 1"
	var last Request
	Daemon{Interval: time.Hour, Duration: time.Minute, Spikes: spikes, Say: func(string, ...any) {},
		Capture: func(_ context.Context, request Request) ([]byte, error) {
			if last = request; request.Trigger != bundle.Startup {
				stop()
			}
			return nil, nil
		},
	}.captureOnSchedule(ctx, make(chan []byte, 2))
	if last != (Request{bundle.Spike, "oom-kill: 1", time.Minute}) {
		t.Errorf("got %+v", last)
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
