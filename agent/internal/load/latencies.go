package load

import (
	"math"
	"strconv"
	"time"
)

const (
	stepsPerDecade = 500 // So a percentile is at most 0.5% too high.
	stepsPerBucket = 100
	decades        = 9 // From a microsecond.
)

var reportedPercents = []float64{10, 25, 50, 75, 90, 95, 98, 99, 99.9, 99.99}

// latencies counts in fixed memory. A t-digest, as in vegeta's reports, would invent values
// in the gap between quick replies and those that waited a second for a SYN to be sent again.
type latencies struct {
	steps        [decades*stepsPerDecade + 1]int
	count        int
	totalSeconds float64
	slowest      time.Duration
}

func (l *latencies) add(latency time.Duration) {
	step := math.Ceil(stepsPerDecade * math.Log10(max(float64(latency)/1e3, 1)))
	l.steps[min(int(step), len(l.steps)-1)]++
	l.count++
	l.totalSeconds += latency.Seconds()
	l.slowest = max(l.slowest, latency)
}

func (l *latencies) meanMS() *float64 { return meanMS(l.totalSeconds, l.count) }

func (l *latencies) maxMS() *float64 { return meanMS(l.slowest.Seconds(), min(l.count, 1)) }

func (l *latencies) percentiles() []Percentile {
	points := []Percentile{}
	if l.count == 0 {
		return points
	}
	step, seen := 0, l.steps[0]
	for _, percent := range reportedPercents {
		for rank := int(math.Ceil(float64(l.count)*percent/100 - 1e-6)); seen < rank; seen += l.steps[step] {
			step++
		}
		points = append(points, Percentile{percent, min(upToMS(step), *l.maxMS())})
	}
	return points
}

// histogram has five buckets to each factor of ten.
func (l *latencies) histogram() []Bucket {
	buckets, count := []Bucket{}, 0
	for step, inStep := range l.steps {
		if count += inStep; step%stepsPerBucket == 0 && count > 0 {
			buckets, count = append(buckets, Bucket{upToMS(step), count}), 0
		}
	}
	return buckets
}

func upToMS(step int) float64 { return rounded(math.Pow(10, float64(step)/stepsPerDecade)/1e3, 4) }

func meanMS(totalSeconds float64, count int) *float64 {
	if count == 0 {
		return nil
	}
	mean := rounded(1e3*totalSeconds/float64(count), 4)
	return &mean
}

func rounded(value float64, digits int) float64 {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	return value
}
