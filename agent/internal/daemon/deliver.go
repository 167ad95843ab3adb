package daemon

import (
	"context"
	"time"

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
			d.Say("Upload failed, trying again in about %s (%d waiting): %v", pause+refusal.RetryAfter, d.Spool.Len(), err)
			backOff(ctx, pause, err, d.reconnected)
			pause = min(2*pause, slowestRetrySeconds*d.second)
			continue
		}
		d.Spool.Remove(name)
		pause = d.second
	}
	return nil
}
