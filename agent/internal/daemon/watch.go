package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	"tunediff/agent/internal/bundle"
)

const (
	maxWatchedRepeats, maxWatchedSeconds = 20, 3600
	longestRepeatCapture                 = 60 // seconds
	// The load trips the spike watcher for a while longer than it lasts.
	quietSeconds = 30
)

// Clock is sent as the time at which its report leaves, so that the server can allow for a clock that is off.
type Clock struct{}

// MarshalJSON gives seconds since 1970.
func (Clock) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(time.Now().UnixMilli())/1e3, 'f', 3, 64), nil
}

// floor keeps the daemon's own captures out of a load test's way. Captures take turns,
// and a minute's capture of the spike that the test itself caused would crowd out the ordered ones.
type floor struct {
	mutex     sync.Mutex
	heldUntil time.Time
	evict     context.CancelFunc // ends the own capture or the watch that is under way
}

// borrow returns a context for one of the daemon's own captures. It has ended if a watch holds the floor.
func (f *floor) borrow(parent context.Context) (context.Context, context.CancelFunc) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	ctx, stop := context.WithCancel(parent)
	if time.Now().Before(f.heldUntil) {
		stop()
	} else {
		f.evict = stop
	}
	return ctx, stop
}

func (f *floor) hold(parent context.Context, until time.Time) (context.Context, context.CancelFunc) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.evict != nil {
		f.evict()
	}
	ctx, stop := context.WithCancel(parent)
	f.heldUntil, f.evict = until, stop
	return ctx, stop
}

// watchLoad captures the end of each repeat of a load test, which any host may be driving.
// With no repeats it only clears the floor: before a test, or after one was cancelled.
func (d *Daemon) watchLoad(ctx context.Context, arguments json.RawMessage, progress func(map[string]any)) (map[string]any, error) {
	var order struct {
		At               float64 // when the first repeat starts, in seconds since 1970
		Seconds, Repeats int
	}
	if json.Unmarshal(arguments, &order) != nil || order.Repeats < 0 || order.Repeats > maxWatchedRepeats {
		return nil, errors.New("a load test has at most 20 repeats")
	}
	start, length := time.Now(), time.Duration(order.Seconds)*d.second
	if order.Repeats > 0 {
		start = time.UnixMilli(int64(order.At * 1e3))
		if order.Seconds < 2 || order.Seconds > maxWatchedSeconds || time.Until(start) > 2*time.Hour {
			return nil, errors.New("a repeat lasts from 2 to 3600 seconds, and starts within two hours")
		}
	}
	ctx, release := d.floor.hold(ctx, start.Add(time.Duration(order.Repeats)*length+quietSeconds*d.second))
	defer release()
	ids := []string{}
	report := func() map[string]any { return map[string]any{"clock": Clock{}, "capture_ids": slices.Clone(ids)} }
	for repeat := 1; repeat <= order.Repeats && ctx.Err() == nil; repeat++ {
		progress(report())
		ids = append(ids, d.captureBefore(ctx, start.Add(time.Duration(repeat)*length), min(order.Seconds-1, longestRepeatCapture)))
	}
	return report(), nil
}

// captureBefore makes a capture that ends before the deadline, shorter if it is late, and returns its ID or "".
func (d *Daemon) captureBefore(ctx context.Context, deadline time.Time, seconds int) string {
	// Some of the spare second is for a late start, and the rest for what is read at the end.
	length := time.Duration(seconds) * d.second
	sleep(ctx, time.Until(deadline)-length-d.second*9/10, nil)
	d.capturing.Lock()
	defer d.capturing.Unlock()
	if length = min(length, (time.Until(deadline) - d.second/4).Truncate(d.second)); length <= 0 {
		return ""
	}
	id, err := d.captureInTurn(ctx, Request{Trigger: bundle.Manual, Reason: "load test", Duration: length}, func() {})
	if err != nil && ctx.Err() == nil {
		d.Say("The capture failed: %v", err)
	}
	return id
}
