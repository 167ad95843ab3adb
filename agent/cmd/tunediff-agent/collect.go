package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"time"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/collect"
	"tunediff/agent/internal/hostfs"
)

const maxDuration = 15 * time.Minute

// captureFlags are the options that collect and run share.
func captureFlags(flags *flag.FlagSet) *collect.Options {
	options := &collect.Options{FS: "/", AgentVersion: version, Trigger: bundle.Manual}
	flags.DurationVar(&options.Duration, "duration", time.Minute, "the `TIME` that a capture lasts, from 1s to 15m")
	flags.BoolVar(&options.NoSocketDiag, "no-socket-diag", false, "do not use sock_diag, which can load a kernel module; queue limits are then unknown")
	return options
}

func checkDuration(duration time.Duration) error {
	if duration < time.Second || duration > maxDuration {
		return badUsage("--duration must be from 1s to 15m, not %s", duration)
	}
	return nil
}

func collectCommand(flags *flag.FlagSet) action {
	options := captureFlags(flags)
	output := flags.String("output", "", "the `FILE` to write, or - for standard output")
	return func(ctx context.Context, out console, _ []string) error {
		if *output == "" {
			return badUsage("collect needs --output FILE")
		}
		if err := checkDuration(options.Duration); err != nil {
			return err
		}
		destination, commit, name := out.stdout, func() error { return nil }, "standard output"
		if *output != "-" {
			file, err := hostfs.Replace(*output) // First, so that a bad path does not waste a capture.
			if err != nil {
				return badInput{err}
			}
			defer file.Discard()
			destination, commit, name = file, file.Commit, *output
		}
		out.say("Capturing this host for %s", options.Duration)
		captured := collect.Capture(ctx, *options)
		reportGaps(out, captured.Manifest)
		err := captured.Write(destination)
		if err == nil {
			err = commit()
		}
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", name, err)
		}
		out.say("Wrote %s (%.0f s captured)", name, float64(captured.Manifest.Capture.DurationMS)/1000)
		return nil
	}
}

// reportGaps says what a capture missed.
func reportGaps(out console, manifest bundle.Manifest) {
	missed := false
	for _, c := range manifest.Collectors {
		if c.Status != bundle.OK && c.Status != bundle.Absent {
			out.say("  %s: %s: %s", c.Name, c.Status, c.Reason)
			missed = true
		}
	}
	if missed && os.Geteuid() != 0 {
		out.say("  Run the agent as root to see other users' processes and other network namespaces.")
	}
}
