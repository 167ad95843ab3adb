package daemon

import (
	"context"
	"time"

	"tunediff/agent/internal/client"
)

const (
	slowestPollSeconds      = 600
	slowestPollRetrySeconds = 60
)

// poll asks for orders at the pace that the server sets, and at once when there is news of one.
// It calls tried after each attempt that does not end it.
func (d *Daemon) poll(ctx context.Context, tried func()) error {
	pace, pause := 10*d.second, time.Duration(0)
	for {
		reports := d.orders.unsent()
		answer, err := d.Server.Poll(ctx, client.Poll{
			Machine: d.Identify(), WaitingBundles: d.Spool.Len(), Accepts: d.orders.kinds(), Reports: reports, Status: d.status(),
		})
		if client.AsRefusal(err).BlamesIdentity() || ctx.Err() != nil {
			return err
		}
		if err != nil {
			if pause == 0 {
				d.Say("Lost contact with the server: %v", err)
			}
			tried()
			pause = min(max(2*pause, pace), max(pace, slowestPollRetrySeconds*d.second))
			backOff(ctx, pause, err, nil)
			continue
		}
		if pause != 0 {
			d.Say("In contact with the server again")
			d.reconnected.raise()
		}
		pace, pause = time.Duration(min(answer.PollSeconds, slowestPollSeconds))*d.second, 0
		d.setPaused(answer.Paused)
		tried()
		d.orders.settle(reports)
		d.orders.take(ctx, answer.Orders)
		// The fixed second keeps a server that hands out orders without end from making the agent spin.
		if !sleep(ctx, d.second, nil) || !sleep(ctx, jittered(pace)-d.second, d.reported) {
			return nil
		}
	}
}

func (d *Daemon) status() map[string]any {
	status := make(map[string]any, len(d.Statuses))
	for feature, read := range d.Statuses {
		status[feature] = read()
	}
	return status
}

func (d *Daemon) setPaused(paused bool) {
	switch {
	case d.paused.Swap(paused) == paused:
	case paused:
		d.Say("This host is retired. Nothing is captured until it is brought back in the dashboard.")
	default:
		d.Say("This host was brought back")
		d.reconnected.raise()
	}
}
