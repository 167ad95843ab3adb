package daemon

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/testhost"
)

func watchOrder(at time.Time, seconds, repeats int) json.RawMessage {
	return fmt.Appendf(nil, `{"at": %f, "seconds": %d, "repeats": %d}`, float64(at.UnixMilli())/1e3, seconds, repeats)
}

func TestAWatchCutsTheOwnCaptureShortAndCapturesEachRepeatThatIsLeft(t *testing.T) {
	d := daemonFor(t, &script{})
	d.second = 20 * time.Millisecond
	d.makeSignals()
	began := make(chan Request, 10)
	d.Capture = func(ctx context.Context, r Request) (Captured, error) {
		if began <- r; r.Trigger != bundle.Manual {
			<-ctx.Done()
		}
		return Captured{ID: "id", Archive: []byte("bundle")}, nil
	}
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan bool)
	go func() { d.captureOnSchedule(ctx); close(stopped) }()
	defer func() { stop(); <-stopped }()
	<-began
	// Of two repeats of 100 "seconds", the first is over.
	result, err := d.watchLoad(ctx, watchOrder(time.Now().Add(-101*d.second), 100, 2), func(map[string]any) {})
	testhost.Must(t, err)
	if ids := result["capture_ids"].([]string); !slices.Equal(ids, []string{"", "id"}) {
		t.Errorf("captured %q", ids)
	}
	if request := <-began; request.Trigger != bundle.Manual || request.Duration > longestRepeatCapture*d.second {
		t.Errorf("captured %+v", request)
	}
	turn, done := d.floor.borrow(ctx)
	defer done()
	if turn.Err() == nil {
		t.Error("the spike that the load caused would be captured")
	}
}

func TestAWatchEndsWhenItsTestIsCancelled(t *testing.T) {
	d := daemonFor(t, &script{})
	d.second = time.Second
	result, err := d.watchLoad(t.Context(), watchOrder(time.Now().Add(time.Hour), 10, 3), func(map[string]any) {
		_, _ = d.watchLoad(t.Context(), json.RawMessage(`{"repeats": 0}`), nil)
	})
	testhost.Must(t, err)
	if slices.Contains(result["capture_ids"].([]string), "id") || d.Spool.Len() > 0 {
		t.Errorf("it went on: %v", result)
	}
	for _, bad := range []json.RawMessage{watchOrder(time.Now(), 10, 21), watchOrder(time.Now(), 1<<40, 1), watchOrder(time.Now().Add(3*time.Hour), 10, 1)} {
		if _, err := d.watchLoad(t.Context(), bad, nil); err == nil {
			t.Errorf("%s was accepted", bad)
		}
	}
}
