package main

import (
	"testing"
	"time"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/testhost"
)

func TestDoctorSaysWhatToDoAboutEachGap(t *testing.T) {
	captured := bundle.New(time.Now())
	captured.Manifest.Agent.UID = 1000
	captured.Manifest.Collectors = []bundle.Collector{{Name: "pressure", Status: bundle.OK},
		{Name: "kernel-log", Status: bundle.Denied, Reason: "open /dev/kmsg: operation not permitted"}}
	captured.Manifest.Services = []bundle.Service{{Name: "cache", Kind: "redis"}}
	captured.AddFrame("service/cache/endpoint", time.Now(), []byte("status = denied\nreason = NOAUTH\n"))
	found := diagnose(captured)
	if found.Collectors[0].Remedy != "" || found.Collectors[1].Remedy != "Run the agent as root." || found.Services[0].Reason != "NOAUTH" {
		t.Errorf("got %+v", found)
	}
	testhost.Contains(t, found.Services[0].Remedy, "databases:")
}
