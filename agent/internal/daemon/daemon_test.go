package daemon

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/client"
	"tunediff/agent/internal/spool"
	"tunediff/agent/internal/testhost"
)

var (
	errAway = errors.New("connection refused")
	revoked = &client.Refusal{Status: 401}
)

// script is a server that answers one request at a time. A bundle is its request, as text.
type script struct {
	mutex  sync.Mutex
	poll   func(client.Poll) (client.Answer, error)
	upload func(string) error
	sent   []string
}

func (s *script) Poll(_ context.Context, poll client.Poll) (answer client.Answer, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.poll != nil {
		answer, err = s.poll(poll)
	}
	answer.PollSeconds = 2
	return answer, err
}

func (s *script) Upload(_ context.Context, archive []byte) (client.Receipt, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.sent = append(s.sent, string(archive))
	return client.Receipt{}, s.upload(string(archive))
}

func daemonFor(t *testing.T, server *script, waiting ...string) *Daemon {
	queue, err := spool.Open(t.TempDir(), spool.DefaultLimits, t.Logf)
	testhost.Must(t, err)
	t.Cleanup(queue.Close)
	for _, archive := range waiting {
		queue.Put(bundle.Schedule, []byte(archive))
	}
	return &Daemon{
		Interval: time.Hour, Duration: time.Minute, second: time.Millisecond, Server: server, Spool: queue, Say: t.Logf,
		Identify: func() client.Machine { return client.Machine{} },
		Capture: func(_ context.Context, r Request) (Captured, error) {
			return Captured{"id", fmt.Append(nil, r.Trigger, " ", r.Duration, r.Reason)}, nil
		},
	}
}

func runUntil(t *testing.T, d *Daemon, want error) {
	t.Helper()
	ctx, stop := context.WithTimeout(context.Background(), time.Minute)
	defer stop()
	if err := d.Run(ctx); err != want {
		t.Fatalf("the daemon ended with %v, not %v", err, want)
	}
}

func TestRetriesAnOutageDropsABadBundleAndStopsWhenRevoked(t *testing.T) {
	answers := []error{errAway, nil, &client.Refusal{Status: 422}, revoked}
	server := &script{}
	server.upload = func(string) error { return answers[len(server.sent)-1] }
	d := daemonFor(t, server, "old", "bad")
	runUntil(t, d, revoked)
	if !slices.Equal(server.sent, []string{"old", "old", "bad", "startup 10s"}) || d.Spool.Len() != 1 {
		t.Errorf("sent %q, and kept %d", server.sent, d.Spool.Len())
	}
}

func TestNothingShortensRetryAfter(t *testing.T) {
	wake, began := newSignal(), time.Now()
	wake.raise()
	backOff(context.Background(), time.Hour, &client.Refusal{Status: 503, RetryAfter: 50 * time.Millisecond}, wake)
	if waited := time.Since(began); waited < 50*time.Millisecond {
		t.Errorf("waited %s", waited)
	}
}

func TestASpikeDoesNotWaitForTheSchedule(t *testing.T) {
	d := daemonFor(t, &script{upload: func(archive string) error {
		return map[string]error{"spike 1m0s oom": revoked}[archive]
	}})
	spikes := make(chan string, 1)
	spikes <- " oom"
	d.Spikes = spikes
	runUntil(t, d, revoked)
}

func TestAnOrderRunsOnceThoughItsReportIsLost(t *testing.T) {
	orders := []client.Order{
		{ID: "good", Kind: "collect", Arguments: []byte(`{"seconds": 7}`)},
		{ID: "endless", Kind: "collect", Arguments: []byte(`{"seconds": 86400}`)},
		{ID: "new", Kind: "later-kind"},
	}
	ended, losses := map[string]string{}, 3
	server := &script{upload: func(string) error { return nil }}
	server.poll = func(poll client.Poll) (client.Answer, error) {
		if len(poll.Reports) > 0 && losses > 0 {
			losses--
			return client.Answer{}, errAway
		}
		for _, report := range poll.Reports {
			ended[report.ID] = fmt.Sprint(report.State, " ", report.Result["capture_id"])
		}
		if ended["good"] == "done id" && len(ended) == 3 && poll.WaitingBundles == 0 {
			return client.Answer{}, revoked
		}
		return client.Answer{Orders: slices.DeleteFunc(slices.Clone(orders), func(o client.Order) bool { return ended[o.ID] != "" })}, nil
	}
	runUntil(t, daemonFor(t, server), revoked)
	manual := slices.DeleteFunc(server.sent, func(archive string) bool { return archive == "startup 10s" })
	if !slices.Equal(manual, []string{"manual 7s"}) || ended["endless"] != "failed <nil>" || ended["new"] != "failed <nil>" {
		t.Errorf("sent %q, and reported %v", manual, ended)
	}
}

func TestARetiredHostSendsNothingUntilItIsBack(t *testing.T) {
	polls := 0
	runUntil(t, daemonFor(t, &script{
		poll: func(client.Poll) (client.Answer, error) { polls++; return client.Answer{Paused: polls < 5}, nil },
		upload: func(string) error {
			if polls < 5 {
				t.Error("uploaded while retired")
			}
			return revoked
		},
	}, "old"), revoked)
}

func TestACloneStopsBeforeItUploads(t *testing.T) {
	cloned := &client.Refusal{Status: 409, Code: "cloned"}
	server := &script{
		poll:   func(client.Poll) (client.Answer, error) { return client.Answer{}, cloned },
		upload: func(string) error { return nil },
	}
	runUntil(t, daemonFor(t, server, "old"), cloned)
	if len(server.sent) > 0 {
		t.Errorf("sent %q", server.sent)
	}
}
