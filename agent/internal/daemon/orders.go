package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/client"
)

const (
	maxOpenOrders     = 8
	maxCollectSeconds = 300
	maxErrorLength    = 1000
)

// Handler carries out one kind of order, and may call progress to say how far it has come.
// What it passes there must not change afterwards.
// The arguments come from the server, so it checks them. After a restart it can get an order again.
type Handler func(ctx context.Context, arguments json.RawMessage, progress func(result map[string]any)) (result map[string]any, err error)

// orderBook runs each order once, and keeps its latest report until the server has it.
type orderBook struct {
	handlers map[string]Handler
	news     signal
	say      func(string, ...any)
	working  sync.WaitGroup

	mutex   sync.Mutex
	taken   map[string]bool
	reports map[string]client.Report
}

func (b *orderBook) open(d *Daemon) {
	b.handlers = map[string]Handler{"collect": d.collect, "watch-load": d.watchLoad}
	maps.Copy(b.handlers, d.Handlers)
	b.news, b.say, b.taken, b.reports = d.reported, d.Say, map[string]bool{}, map[string]client.Report{}
}

func (b *orderBook) kinds() []string { return slices.Sorted(maps.Keys(b.handlers)) }

func (b *orderBook) take(ctx context.Context, orders []client.Order) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, order := range orders {
		if !b.taken[order.ID] && len(b.taken) < maxOpenOrders {
			b.taken[order.ID] = true
			b.working.Add(1)
			go b.carryOut(ctx, order)
		}
	}
}

func (b *orderBook) carryOut(ctx context.Context, order client.Order) {
	defer b.working.Done()
	var result map[string]any
	err := errors.New("this agent does not know that kind of order")
	if handler := b.handlers[order.Kind]; handler != nil {
		b.say("The server ordered: %s", order.Kind)
		result, err = handler(ctx, order.Arguments, func(result map[string]any) {
			b.report(client.Report{ID: order.ID, State: client.Running, Result: result})
		})
	}
	if err == nil {
		b.report(client.Report{ID: order.ID, State: client.Done, Result: result})
	} else if ctx.Err() == nil {
		b.say("The order %s failed: %v", order.Kind, err)
		b.report(client.Report{ID: order.ID, State: client.Failed, Error: fmt.Sprintf("%.*s", maxErrorLength, err), Result: result})
	}
}

func (b *orderBook) report(report client.Report) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.reports[report.ID] = report
	b.news.raise()
}

func (b *orderBook) unsent() []client.Report {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return slices.Collect(maps.Values(b.reports))
}

// settle forgets the reports that the server now has, unless a newer one has taken their place.
func (b *orderBook) settle(sent []client.Report) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, report := range sent {
		if reflect.DeepEqual(b.reports[report.ID], report) {
			delete(b.reports, report.ID)
		}
		if report.State != client.Running {
			delete(b.taken, report.ID)
		}
	}
}

func (d *Daemon) collect(ctx context.Context, arguments json.RawMessage, progress func(map[string]any)) (map[string]any, error) {
	var order struct{ Seconds int }
	if json.Unmarshal(arguments, &order) != nil || order.Seconds < 1 || order.Seconds > maxCollectSeconds {
		return nil, fmt.Errorf("a capture on order lasts from 1 to %d seconds", maxCollectSeconds)
	}
	id, err := d.capture(ctx, Request{Trigger: bundle.Manual, Duration: time.Duration(order.Seconds) * time.Second}, func() { progress(nil) })
	return map[string]any{"capture_id": id}, err
}
