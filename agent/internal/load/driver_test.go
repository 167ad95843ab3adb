package load

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"tunediff/agent/internal/config"
	"tunediff/agent/internal/testhost"
)

func driverFor(t *testing.T, url string) *Driver {
	target := config.LoadTarget{
		Name: "shop", URL: url + "/?api_token=hush-1", Method: "POST",
		Headers: map[string]string{"Authorization": "hush-2"}, Body: "hush-3",
	}
	return NewDriver(config.Config{LoadTests: config.LoadTests{
		Targets: []config.LoadTarget{target}, MaxRate: 50, MaxConcurrency: 5, MaxDuration: 10 * time.Minute, MaxPerDay: 15 * time.Minute,
	}}, t.TempDir(), "test")
}

// order is for one second on the listed target. What is in changes takes the place of that.
func order(changes string) json.RawMessage {
	return fmt.Appendf(nil, `{"run": "a", "target": "shop", "seconds": 1, "repeats": 1, "timeout_seconds": 20, %s}`, changes)
}

func quietly(map[string]any) {}

func TestOrdersBeyondTheHostsConfigSendNothing(t *testing.T) {
	var requests atomic.Int32
	url := standIn(t, func(http.ResponseWriter, *http.Request) { requests.Add(1) })
	driver := driverFor(t, url)
	for changes, cause := range map[string]string{
		`"rate": 1, "target": "` + url + `"`:                       "load.targets",
		`"rate": 1, "url": "` + url + `"`:                          "does not understand",
		`"rate": 1, "headers": {"Host": "other"}`:                  "does not understand",
		`"rate": 1, "MaxRate": 9999`:                               "does not understand",
		`"rate": 51`:                                               "load.max_rate",
		`"rate": -1`:                                               "the rate must be",
		`"concurrency": 6`:                                         "load.max_concurrency",
		`"concurrency": 1, "rate": 1`:                              "either",
		`"rate": 0`:                                                "either",
		`"rate": 1, "seconds": 0`:                                  "the duration must be",
		`"rate": 1, "seconds": 31, "repeats": 20`:                  "load.max_duration",
		`"rate": 1, "warmup_seconds": 600`:                         "load.max_duration",
		`"rate": 1, "warmup_seconds": -3000, "seconds": 3500`:      "the warm-up must be",
		`"rate": 1, "seconds": 4611686018427387904, "repeats": 20`: "the duration must be",
		`"rate": 1, "timeout_seconds": 9999`:                       "the timeout must be",
	} {
		_, err := driver.Load(t.Context(), order(changes), quietly)
		testhost.Contains(t, fmt.Sprint(err), cause)
	}
	require(t, requests.Load() == 0, requests.Load())
}

func TestAnOrderKeepsToTheRateCapAndReportsNoSecret(t *testing.T) {
	var requests atomic.Int32
	driver := driverFor(t, standIn(t, func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.FormValue("api_token")+r.Header.Get("Authorization")+string(body) == "hush-1hush-2hush-3" {
			requests.Add(1)
		}
	}))
	var reports []any
	result, err := driver.Load(t.Context(), order(`"concurrency": 5`), func(p map[string]any) { reports = append(reports, p) })
	testhost.Must(t, err)
	sent, err := json.Marshal([]any{result, reports, driver.Status()})
	testhost.Must(t, err)
	testhost.Contains(t, string(sent), `"format":"tunediff-load"`, `"measuring_at"`, `"last_run":"a"`)
	require(t, !strings.Contains(string(sent), "hush"), string(sent))
	require(t, requests.Load() > 0 && requests.Load() <= 51, requests.Load())
}

func TestOneRunAtATimeUntilItIsStopped(t *testing.T) {
	var open atomic.Int32
	driver := driverFor(t, standIn(t, func(_ http.ResponseWriter, r *http.Request) {
		open.Add(1)
		defer open.Add(-1)
		_, _ = io.ReadAll(r.Body)
		<-r.Context().Done()
	}))
	ended := make(chan error)
	go func() {
		_, err := driver.Load(t.Context(), order(`"concurrency": 2, "seconds": 600`), quietly)
		ended <- err
	}()
	testhost.WaitFor(t, "the load", func() bool { return open.Load() == 2 })
	_, err := driver.Load(t.Context(), order(`"run": "b", "rate": 1`), quietly)
	testhost.Contains(t, fmt.Sprint(err), "already making load")
	_, err = driver.Stop(t.Context(), json.RawMessage(`{"run": "a"}`), quietly)
	testhost.Must(t, err)
	require(t, errors.Is(<-ended, errStopped), "the run was not stopped")
	testhost.WaitFor(t, "the load to end", func() bool { return open.Load() == 0 })
	_, err = driver.Load(t.Context(), order(`"rate": 1`), quietly)
	require(t, errors.Is(err, errStopped), err)
	testhost.Must(t, driver.budget.spend(time.Now(), 10*time.Minute)) // What was not used came back.
}

func TestTheDailyBudgetOutlivesTheAgent(t *testing.T) {
	driver := driverFor(t, standIn(t, func(http.ResponseWriter, *http.Request) { t.Error("load was sent") }))
	earlier := budget{driver.budget.path, 15 * time.Minute}
	testhost.Must(t, earlier.spend(time.Now(), 15*time.Minute))
	_, err := driver.Load(t.Context(), order(`"rate": 1`), quietly)
	testhost.Contains(t, fmt.Sprint(err), "only 0s is left", "load.max_per_day")
	require(t, earlier.spend(time.Now().Add(23*time.Hour), time.Second) != nil, "the budget came back early")
	testhost.Must(t, earlier.spend(time.Now().Add(25*time.Hour), 15*time.Minute))
	testhost.Must(t, os.WriteFile(earlier.path, []byte("{"), 0o600))
	_, err = driver.Load(t.Context(), order(`"rate": 1`), quietly)
	testhost.Contains(t, fmt.Sprint(err), "is damaged")
}

func TestTheLoadEndsWhenTheAgentDies(t *testing.T) {
	input, agent := io.Pipe()
	job := jobFor(standIn(t, func(http.ResponseWriter, *http.Request) { agent.Close() }), 0, 5)
	job.Seconds = 3600
	go func() { _ = json.NewEncoder(agent).Encode(job) }()
	var output strings.Builder
	testhost.Must(t, ServeParent(context.Background(), input, &output))
	testhost.Contains(t, output.String(), "context canceled")
}
