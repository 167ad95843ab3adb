package collect

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"slices"
	"sync"
	"time"

	"tunediff/agent/internal/redact"
)

// How long the end of a capture waits for answers that are on their way.
const statusGrace = 6 * time.Second

// statusSource is a service that can be asked for its status.
type statusSource struct {
	folder string
	ask    func(context.Context, *recorder) error // nil if it cannot be asked
	facts  func() string                          // pairs for the endpoint member; may be nil
	hangUp func()                                 // after the last reading; may be nil

	readings int
	problem  error
}

// unavailable is a lasting reason why a status cannot be had.
type unavailable struct{ status, reason string }

func (u unavailable) Error() string { return u.reason }

func notConfigured(folder, reason string) *statusSource {
	return &statusSource{folder: folder, problem: unavailable{"not-configured", reason}}
}

// statusSources passes sources from the collector that finds them to the one that asks them.
type statusSources struct {
	lock sync.Mutex
	list []*statusSource
}

func (s *statusSources) add(source *statusSource) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.list = append(s.list, source)
}

func (s *statusSources) all(*recorder) []*statusSource {
	s.lock.Lock()
	defer s.lock.Unlock()
	return slices.Clone(s.list)
}

type closerFunc func()

func (f closerFunc) Close() error { f(); return nil }

// askServices asks each source in the background, so that a slow service never delays a sample.
func askServices(name string, find func(*recorder) []*statusSource, isDue func(tick) bool, none absent) collector {
	var sources []*statusSource
	var nudges []chan struct{}
	var asking sync.WaitGroup
	ctx, cancel := context.WithCancel(context.Background())
	return collector{
		name: name,
		start: func(r *recorder) {
			r.keep(closerFunc(cancel))
			if sources = find(r); len(sources) == 0 {
				r.failed(none)
			}
			for _, source := range sources {
				if source.ask != nil {
					nudge := make(chan struct{}, 1)
					nudges = append(nudges, nudge)
					asking.Add(1)
					go func() {
						defer asking.Done()
						defer r.survive()
						source.answerNudges(ctx, r, nudge)
					}()
				}
			}
		},
		isDue: isDue,
		sample: func(*recorder, tick) {
			for _, nudge := range nudges {
				select {
				case nudge <- struct{}{}:
				default:
				}
			}
		},
		finish: func(r *recorder) {
			for _, nudge := range nudges {
				close(nudge)
			}
			defer time.AfterFunc(statusGrace, cancel).Stop()
			asking.Wait()
			for _, source := range sources {
				source.report(r)
			}
		},
	}
}

func (s *statusSource) answerNudges(ctx context.Context, r *recorder, nudges <-chan struct{}) {
	if s.hangUp != nil {
		defer s.hangUp()
	}
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case _, open := <-nudges:
			if !open {
				return
			}
			err := s.ask(ctx, r)
			if err == nil {
				s.readings++
			} else {
				s.problem = err
			}
			// Asking again would not help, and repeated bad logins can lock an account.
			if errors.As(err, new(unavailable)) || errors.Is(err, fs.ErrPermission) {
				return
			}
		}
	}
}

func (s *statusSource) report(r *recorder) {
	status, reason := "ok", ""
	if s.problem != nil {
		status, reason = explainStatus(s.problem)
		service := s.folder[len("service/") : len(s.folder)-1]
		switch problem := fmt.Errorf("%s: %s", service, reason); status {
		case "not-configured", "not-exposed":
			r.failed(absent(problem.Error()))
		case "denied":
			r.failed(denied{problem})
		default:
			r.failed(problem)
		}
	}
	text := fmt.Sprintf("status = %s\nreadings = %d\n", status, s.readings)
	if s.problem != nil {
		text += "reason = " + lineBreaks.Replace(reason) + "\n"
	}
	if s.facts != nil {
		text += s.facts()
	}
	r.note(s.folder+"endpoint", r.redacted(redact.Log, text))
}

func explainStatus(problem error) (status, reason string) {
	var lasting unavailable
	var network *net.OpError
	switch {
	case errors.As(problem, &lasting):
		return lasting.status, lasting.reason
	case errors.Is(problem, fs.ErrPermission):
		return "denied", problem.Error()
	case errors.Is(problem, context.Canceled), errors.Is(problem, context.DeadlineExceeded):
		return "timeout", "it did not answer in time"
	case errors.As(problem, &network):
		return "unreachable", problem.Error()
	}
	return "failed", problem.Error()
}
