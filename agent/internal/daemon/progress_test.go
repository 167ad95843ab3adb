package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"tunediff/agent/internal/client"
)

func TestProgressAFailuresResultAndStatusesReachTheServer(t *testing.T) {
	heard, steps := make(chan bool), []any{}
	server := &script{upload: func(string) error { return nil }}
	server.poll = func(poll client.Poll) (client.Answer, error) {
		if poll.Status["feature"] != "on" {
			t.Errorf("the status is %v", poll.Status)
		}
		for _, report := range poll.Reports {
			steps = append(steps, report.Result["step"])
			if report.State == client.Failed {
				return client.Answer{}, revoked
			}
			close(heard)
		}
		return client.Answer{Orders: []client.Order{{ID: "1", Kind: "work"}}}, nil
	}
	d := daemonFor(t, server)
	d.Statuses = map[string]func() any{"feature": func() any { return "on" }}
	d.Handlers = map[string]Handler{"work": func(_ context.Context, _ json.RawMessage, progress func(map[string]any)) (map[string]any, error) {
		progress(map[string]any{"step": 1})
		<-heard
		return map[string]any{"step": 2}, errors.New("no room")
	}}
	runUntil(t, d, revoked)
	if len(steps) != 2 || steps[0] != 1 || steps[1] != 2 {
		t.Errorf("the server heard of the steps %v", steps)
	}
}
