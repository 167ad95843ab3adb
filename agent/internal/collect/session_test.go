package collect

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"testing"
	"time"

	"tunediff/agent/internal/bundle"
)

func TestEachCollectorFailsAlone(t *testing.T) {
	s := newSession(time.Now())
	release, returned := make(chan struct{}), make(chan struct{})
	s.step("timeout", time.Millisecond, func(r *recorder) {
		<-release
		r.frame("late", nil)
		close(returned)
	})
	close(release)
	<-returned
	s.run(context.Background(), Options{Duration: time.Millisecond, Interval: time.Millisecond}, []collector{
		{name: "timeout", sample: func(r *recorder, _ tick) { t.Error("a late collector was called again") }},
		{name: "failed by panic", start: func(*recorder) { panic("boom") }},
		{name: "failed", start: func(r *recorder) { r.failed(errors.New("broken")) }},
		{name: "denied", start: func(r *recorder) { r.failed(fs.ErrPermission) }},
		{name: "absent", start: func(r *recorder) { r.failed(absent("none")) }},
		{name: "partial", start: func(r *recorder) { r.frame("some", nil); r.failed(fs.ErrPermission) }},
		{name: "partial by size", start: func(r *recorder) { r.frame("huge", make([]byte, maxCollectorSize+1)) }},
		{name: "ok", sample: func(r *recorder, _ tick) { r.frame("fine", nil) }},
	})
	for _, c := range s.bundle.Manifest.Collectors {
		if string(c.Status) != strings.Fields(c.Name)[0] || (c.Reason == "") != (c.Status == bundle.OK) {
			t.Errorf("%+v", c)
		}
	}
	if len(s.bundle.Members) != 2 || strings.Count(string(s.bundle.Members["fine"]), "@@") != 2 {
		t.Errorf("members: %q", s.bundle.Members)
	}
}

func TestAnInterruptedCaptureStillHasItsLastSample(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	edges := 0
	newSession(time.Now()).run(ctx, Options{Duration: 9 * time.Hour, Interval: time.Hour}, []collector{
		{name: "edges", sample: func(_ *recorder, now tick) {
			if now.isEdge() {
				edges++
			}
		}},
	})
	if edges != 2 {
		t.Errorf("got %d edge samples", edges)
	}
}
