package load

import "time"

// vegeta's own pacer makes up for a stall of any length in one burst, which would break the cap.
const maxCatchUp = 100 * time.Millisecond

// pacer spaces requests evenly. With a rate of 0, each goes as soon as a client is free.
type pacer struct {
	rate float64
	due  float64 // in seconds since the start
}

func (p *pacer) Pace(elapsed time.Duration, _ uint64) (wait time.Duration, stop bool) {
	if p.rate == 0 {
		return 0, false
	}
	due := max(p.due, (elapsed - maxCatchUp).Seconds())
	p.due = due + 1/p.rate
	return time.Duration(due*float64(time.Second)) - elapsed, false
}

func (p *pacer) Rate(time.Duration) float64 { return p.rate }
