package daemon

import (
	"context"
	"net/http"
	"time"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/client"
)

const slowestRetrySeconds = 300

// deliver empties the spool, the oldest first. A bundle leaves it only when the
// server has answered for it, and the server stores a repeated one once.
func (d *Daemon) deliver(ctx context.Context) error {
	pause := d.second
	for ctx.Err() == nil {
		if d.paused.Load() {
			sleep(ctx, time.Hour, d.reconnected)
			continue
		}
		name, archive := d.Spool.Oldest()
		if name == "" {
			sleep(ctx, time.Hour, d.spooled)
			continue
		}
		receipt, err := d.Server.Upload(ctx, archive)
		switch refusal := client.AsRefusal(err); {
		case err == nil:
			d.Say("Uploaded bundle %s (%d KiB)", receipt.ID, (len(archive)+1023)/1024)
		case ctx.Err() != nil:
			return nil
		case refusal.BlamesIdentity():
			return err
		case refusal.BlamesBundle():
			d.Say("Dropped a bundle: %v", err)
		default:
			if refusal.Status == http.StatusTooManyRequests && refusal.RetryAfter > 0 {
				pause = d.second // The server has given each waiting agent a moment of its own.
			}
			d.Say("Upload failed, trying again in about %s (%d waiting): %v", pause+refusal.RetryAfter, d.Spool.Len(), err)
			d.waitToRetry(ctx, pause, err)
			pause = min(2*pause, slowestRetrySeconds*d.second)
			continue
		}
		d.Spool.Remove(name)
		pause = d.second
	}
	return nil
}

// waitToRetry ends early for a new capture that was ordered, which even a busy server takes.
func (d *Daemon) waitToRetry(ctx context.Context, pause time.Duration, cause error) {
	waiting, stop := context.WithCancel(ctx)
	go func() { defer stop(); backOff(waiting, pause, cause, d.reconnected) }()
	defer stop()
	for {
		select {
		case <-waiting.Done():
			return
		case <-d.spooled:
			if d.Spool.Holds(bundle.Manual) {
				return
			}
		}
	}
}
