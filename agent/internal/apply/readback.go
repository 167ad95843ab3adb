package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"tunediff/agent/internal/allowlist"
	"tunediff/agent/internal/config"
)

// A service that has started has its settings. This is only for its other workers and ports.
const settlingTime = 15 * time.Second

// errHidden is for a setting that no interface shows, so asking again is pointless.
var errHidden = errors.New("the program does not show it; its new processes have read the file")

// reading is a live value, and whether it is what the setting asks for.
type reading struct {
	live, expected string
	isMet          bool
	note           string
}

func exactly(live, expected string) reading {
	return reading{live: live, expected: expected, isMet: live == expected}
}

func (w *work) read(ctx context.Context, s allowlist.Setting) (reading, error) {
	if s.Format == allowlist.Sysctl {
		live, err := readSysctl(s.Name)
		isMet := sysctl{Key: s.Name, Value: s.Value, RoundsUp: s.Rule().RoundsUp}.holds(live)
		return reading{live: live, expected: s.Value, isMet: isMet}, err
	}
	at := slices.IndexFunc(w.record.Activations, func(a activation) bool { return a.Service.Name == s.Service })
	service := w.record.Activations[at].Service
	main, err := mainProcess(service)
	if err != nil {
		return reading{}, err
	}
	switch s.Name {
	case "LimitNOFILE", "LimitNPROC":
		return readUnitLimit(main, s)
	case "worker_processes", "worker_rlimit_nofile":
		return readWorkers(workersOf(main), s)
	case "backlog", "reuseport":
		return w.readNginxListener(main, s)
	case "server.tomcat.accept-count":
		return w.readBacklog(main, strconv.Itoa(int(service.Port)), s.Value, true)
	}
	if meter, isMetered := meters[s.Name]; isMetered && service.Kind == config.SpringBoot {
		live, err := w.readMeter(ctx, service, meter)
		return exactly(live, s.Value), err
	}
	return reading{}, errHidden
}

// readUnitLimit accepts a higher soft limit, since a JVM raises its own to the hard one.
func readUnitLimit(main process, s allowlist.Setting) (reading, error) {
	soft, hard, err := main.limit(map[string]string{"LimitNOFILE": "Max open files", "LimitNPROC": "Max processes"}[s.Name])
	wanted, _, _ := strings.Cut(s.Value, ":")
	if s.Name == "LimitNOFILE" { // systemd gives no more than the kernel would take.
		if most, _ := readSysctl("fs.nr_open"); most != "" && number(most) < number(wanted) {
			wanted = most
		}
	}
	return reading{live: soft + ":" + hard, expected: s.Value, isMet: number(soft) >= number(wanted)}, err
}

func readWorkers(workers []process, s allowlist.Setting) (reading, error) {
	if len(workers) == 0 {
		return reading{}, errors.New("it has no workers")
	}
	if s.Name == "worker_processes" {
		found := exactly(strconv.Itoa(len(workers)), s.Value)
		found.isMet = found.isMet || s.Value == "auto"
		return found, nil
	}
	// nginx only logs it when a worker may not raise its limit.
	for _, worker := range workers {
		if soft, _, err := worker.limit("Max open files"); err != nil || soft != s.Value {
			return exactly(soft, s.Value), err
		}
	}
	return exactly(s.Value, s.Value), nil
}

func valueOf(s allowlist.Setting) Value {
	v := Value{Key: s.Name, Expected: &s.Value}
	switch {
	case s.Scope == "requests":
		v.Key = "keepalive headers"
	case s.Name == "backlog" || s.Name == "reuseport":
		v.Key = "listen " + s.Scope + " " + s.Name
	case strings.HasPrefix(s.Scope, "upstream "):
		v.Key = s.Scope + " " + s.Name
	}
	if s.Service != "" {
		v.Service = &s.Service
	}
	return v
}

func (w *work) readBefore(ctx context.Context) {
	for _, setting := range w.record.Settings {
		v := valueOf(setting)
		if found, err := w.read(ctx, setting); err == nil {
			v.Before = &found.live
		}
		w.Values = append(w.Values, v)
	}
}

// readBack fills in the live values. One that is wrong or lost is an error; one that nothing shows is said to be so.
func (w *work) readBack(ctx context.Context, isUndoing bool) (detail string, err error) {
	var unread []string
	var wrong []error
	began := time.Now()
	for i, setting := range w.record.Settings {
		v := &w.Values[i]
		var found reading
		var failure error
		isRight := func() bool {
			if isUndoing { // The old files decide, and may hold edits that were never loaded. So it need only have left the new value.
				return v.Before == nil || v.Live == nil || found.live == *v.Before || found.live != *v.Expected || !w.hasActivated(setting.Service)
			}
			return found.isMet
		}
		isLost := false // It could be read before the change, so its port or its process has gone.
		for {
			found, failure = w.read(ctx, setting)
			isFinal := errors.Is(failure, errHidden) || errors.As(failure, new(unobservable)) || (failure != nil && isUndoing)
			patience := w.timeout()
			if isLost = failure != nil && !isFinal && v.Before != nil; !isLost {
				patience = min(settlingTime, patience)
			}
			if isFinal || (failure == nil && isRight()) || time.Since(began) > patience || !pause(ctx, 4*pollInterval) {
				break
			}
		}
		switch {
		case isLost:
			wrong = append(wrong, fmt.Errorf("%s can no longer be read: %w", v.Key, failure))
			continue
		case failure != nil:
			v.Live, v.Note, unread = nil, "Not read: "+w.clean(failure.Error())+".", append(unread, v.Key)
			continue
		case isRight():
		case isUndoing:
			wrong = append(wrong, fmt.Errorf("%s is still %s", v.Key, found.live))
		default:
			wrong = append(wrong, fmt.Errorf("%s is %s, not %s", v.Key, found.live, found.expected))
		}
		if v.Live, v.Note = &found.live, ""; !isUndoing {
			v.Expected, v.Note = &found.expected, found.note
		}
	}
	if len(unread) > 0 {
		detail = "Could not be read: " + strings.Join(unread, ", ") + "."
	}
	return detail, cmp.Or(errors.Join(wrong...), ctx.Err())
}

// readLateMeters asks again for the meters that were missing. Hikari has none until a request has opened its pool.
func (w *work) readLateMeters(ctx context.Context) error {
	for i, setting := range w.record.Settings {
		v := &w.Values[i]
		if v.Live != nil || meters[setting.Name] == "" {
			continue
		}
		if found, err := w.read(ctx, setting); err == nil {
			if v.Live, v.Note = &found.live, ""; !found.isMet {
				return fmt.Errorf("%s is %s, not %s", v.Key, found.live, found.expected)
			}
		}
	}
	return nil
}

// unobservable says why this host's setup does not let a value be read.
type unobservable string

func (u unobservable) Error() string { return string(u) }
