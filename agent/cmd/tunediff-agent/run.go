package main

import (
	"bytes"
	"context"
	"flag"
	"time"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/collect"
	"tunediff/agent/internal/daemon"
)

func runCommand(flags *flag.FlagSet) action {
	captureOptions := captureFlags(flags, time.Minute)
	interval := flags.Duration("interval", 15*time.Minute, "the `TIME` from the start of one capture to the next, give or take a tenth")
	stateDir := stateDirFlag(flags)
	return func(ctx context.Context, out console, _ []string) error {
		if *interval < time.Second {
			return badUsage("--interval must be at least 1s, not %s", *interval)
		}
		options, err := captureOptions()
		if err != nil {
			return err
		}
		duration := min(options.Duration, *interval)
		server, err := enrolledClient(*stateDir)
		if err != nil {
			return err
		}
		out.say("Capturing %s of every %s for %s", duration, *interval, server.Server)
		watcher := collect.NewWatcher(options)
		if options.Config.Spikes.Enabled {
			go watcher.Run(ctx)
		}
		err = daemon.Daemon{
			Interval: *interval, Duration: duration, Upload: server.Upload, Say: out.say, Spikes: watcher.Spikes(),
			Capture: func(ctx context.Context, request daemon.Request) ([]byte, error) {
				options := options
				options.Trigger, options.Reason, options.Duration = request.Trigger, request.Reason, request.Duration
				if request.Trigger == bundle.Spike {
					options.Lead = watcher.Lead()
				}
				captured := collect.Capture(ctx, options)
				if request.Trigger == bundle.Startup {
					reportGaps(out, captured.Manifest)
				}
				var archive bytes.Buffer
				err := captured.Write(&archive)
				return archive.Bytes(), err
			},
		}.Run(ctx)
		if err == nil {
			out.say("Stopped")
		}
		return explainRefusal(err)
	}
}
