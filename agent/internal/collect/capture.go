// Package collect captures a host into a bundle. Each collector has a file of
// its own, a deadline and a size cap, and fails alone.
package collect

import (
	"cmp"
	"context"
	"os"
	"time"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/config"
	"tunediff/agent/internal/hostfs"
)

// Options describe one capture.
type Options struct {
	FS           hostfs.FS
	Duration     time.Duration
	Interval     time.Duration // between samples; a second if zero
	Trigger      bundle.Trigger
	Reason       string  // for a spike
	Lead         []Frame // from before the capture, which uses them up
	AgentVersion string
	Config       config.Config
	NoSocketDiag bool // sock_diag can make the kernel load its diagnostics modules
}

// collector is the steps of one source. Any step may be nil.
type collector struct {
	name   string
	start  func(*recorder)
	isDue  func(tick) bool // whether to sample; nil is always
	sample func(*recorder, tick)
	finish func(*recorder)
}

// tick is a sample's place in the capture. Numbers are skipped when the agent falls behind.
type tick struct{ number, last int }

func (t tick) isEdge() bool { return t.number == 0 || t.number == t.last }

// often returns a test that passes at the edges, and about five times between, but at least every 5 samples unless leastApart is more.
func often(leastApart int) func(tick) bool {
	next := 0
	return func(now tick) bool {
		if now.number < next && !now.isEdge() {
			return false
		}
		next = now.number + max(min((now.last+5)/6, 5), leastApart)
		return true
	}
}

// Capture samples the host for the given duration. If ctx ends sooner, so does
// the capture, and the bundle is whole but shorter.
func Capture(ctx context.Context, options Options) *bundle.Bundle {
	options.Interval = cmp.Or(options.Interval, time.Second)
	now := time.Now()
	started := now
	if len(options.Lead) > 0 {
		started = options.Lead[0].at
	}
	session := newSession(started)
	defer session.close()
	for _, pattern := range options.Config.Redact {
		session.secrets = append(session.secrets, pattern.Regexp)
	}
	host := takeSurvey(session, options)
	session.addLead(options.Lead)
	var configured configuredSysctls
	var holders holderTable
	var stubs, actuators statusSources
	session.run(ctx, options, []collector{
		hostCounters(options.FS),
		pressure(options.FS),
		networkCounters(host),
		listeners(host),
		socketSummary(host, &holders),
		processDetails(host, &holders),
		socketOwners(&holders),
		wideCounters(options.FS),
		programs(host),
		kernelSettings(options.FS),
		nics(host),
		namespaceDetails(host),
		audit(options.FS),
		hostConfigFiles(options.FS),
		containers(host),
		sysctlFiles(options.FS, &configured),
		hostSysctls(options.FS, &configured),
		networkSysctls(host, &configured),
		systemdUnits(host),
		cgroups(host),
		filesystems(options.FS),
		kernelLog(options.FS),
		nginx(host, &stubs),
		springBoot(host, &actuators),
		stubStatus(&stubs),
		actuatorMetrics(&actuators),
		databases(host),
	})
	manifest := &session.bundle.Manifest
	manifest.Agent = bundle.Agent{Version: options.AgentVersion, UID: os.Geteuid()}
	manifest.Capture.Reason, manifest.Capture.LeadMS = options.Reason, now.Sub(started).Milliseconds()
	manifest.Host = Identify(options.FS)
	return session.bundle
}

func (s *session) run(ctx context.Context, options Options, collectors []collector) {
	for _, c := range collectors {
		s.step(c.name, stepDeadline, c.start)
	}
	first := time.Now()
	now := tick{last: max(1, int(options.Duration/options.Interval))}
	for {
		for _, c := range collectors {
			if c.sample != nil && (c.isDue == nil || c.isDue(now)) {
				now := now // A step that is given up on may still read it.
				s.step(c.name, sampleDeadline, func(r *recorder) { c.sample(r, now) })
			}
		}
		if now.number == now.last {
			break
		}
		now.number = min(now.last, max(now.number, int(time.Since(first)/options.Interval))+1)
		select {
		case <-time.After(time.Until(first.Add(time.Duration(now.number) * options.Interval))):
		case <-ctx.Done():
			now.last = now.number
		}
	}
	for _, c := range collectors {
		s.step(c.name, stepDeadline, c.finish)
	}
	manifest := &s.bundle.Manifest
	manifest.Capture.DurationMS = time.Since(s.started).Milliseconds()
	manifest.Capture.IntervalMS = options.Interval.Milliseconds()
	manifest.Capture.Trigger = options.Trigger
	for _, r := range s.recorders {
		manifest.Collectors = append(manifest.Collectors, r.outcome())
	}
}
