package collect

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/hostfs"
	"tunediff/agent/internal/lazy"
	"tunediff/agent/internal/redact"
)

// Variables that decide how a JVM or Spring Boot is tuned. No others are kept.
var allowedVariable = lazy.Regexp(`^(?:JAVA_TOOL_OPTIONS|JDK_JAVA_OPTIONS|_JAVA_OPTIONS|` +
	`SERVER_(?:PORT|ADDRESS|CONNECTION_?TIMEOUT|TOMCAT_\w+|SERVLET_CONTEXT_?PATH|SSL_ENABLED)|MANAGEMENT_(?:SERVER|ENDPOINTS)_\w+|LOGGING_CONFIG|` +
	`SPRING_(?:APPLICATION_(?:JSON|NAME)|(?:PROFILES|CONFIG|THREADS|MAIN|DATASOURCE_HIKARI)_\w+))=`)

// processDetails records the processes that matter.
func processDetails(host survey, holders *holderTable) collector {
	var watched []process
	var diskUse map[int]diskReading
	open := map[int]int{}                 // descriptors, when last counted
	held := map[int][]hostfs.Descriptor{} // sockets, at the start
	gone := map[int]bool{}
	return collector{
		name: "processes",
		start: func(r *recorder) {
			if len(host.notable) > maxProcesses {
				r.failed(fmt.Errorf("only %d of %d notable processes are recorded", maxProcesses, len(host.notable)))
			}
			diskUse = readDiskUse(host.processes)
			for _, p := range host.notable[:min(len(host.notable), maxProcesses)] {
				if describe(r, host, p, diskUse[p.pid]) {
					watched = append(watched, p)
					copyProcessFile(r, p, "status")
				}
			}
			recordPools(r, watched)
		},
		isDue: often(1),
		sample: func(r *recorder, now tick) {
			budget := routineDescriptorBudget
			for _, p := range watched {
				if !now.isEdge() && open[p.pid] < fewDescriptors && !host.holdsSocket[p.pid] {
					continue
				}
				if gone[p.pid] = gone[p.pid] || (now.isEdge() && !p.isAlive()); gone[p.pid] {
					continue
				}
				switch count := open[p.pid]; {
				case now.isEdge():
					open[p.pid], held[p.pid] = readDescriptors(r, p, held[p.pid], holders.isOpen)
					holders.addProcess(p.pid, held[p.pid])
				case p.isNginx() && count >= crowdedWorker && count <= budget:
					open[p.pid], _ = readDescriptors(r, p, nil, nil)
					budget -= open[p.pid]
				default:
					open[p.pid] = countDescriptors(r, p)
				}
				gone[p.pid] = open[p.pid] == 0 && !p.isAlive() // Its PID could be another's by the next count.
			}
		},
		finish: func(r *recorder) {
			diskNow := readDiskUse(host.processes)
			for _, p := range busiest(host, diskUse, diskNow) {
				if !slices.ContainsFunc(watched, func(w process) bool { return w.pid == p.pid }) && describe(r, host, p, diskUse[p.pid]) {
					watched = append(watched, p)
					readDescriptors(r, p, nil, nil)
				}
			}
			var alive []process
			for _, p := range watched {
				if now, ok := p.again(); ok {
					alive = append(alive, now)
					r.frameAt(p.member("stat"), now.readAt, now.stat)
					diskNow[p.pid].record(r, p)
					copyProcessFile(r, p, "status")
				}
			}
			recordPools(r, alive)
		},
	}
}

func recordPools(r *recorder, processes []process) {
	left := maxThreads
	for _, p := range processes {
		if p.threads > 1 && p.threads <= left {
			left -= recordThreads(r, p)
		}
	}
}

// diskReading is one reading of /proc/PID/io, or none.
type diskReading struct {
	text []byte
	at   time.Time
}

func readDiskUse(processes []process) map[int]diskReading {
	readings := make(map[int]diskReading, len(processes))
	for _, p := range processes {
		if text, err := p.fs.ReadShort(p.path("io")); err == nil {
			readings[p.pid] = diskReading{text, time.Now()}
		}
	}
	return readings
}

func (d diskReading) bytes() int {
	return numberAfter(d.text, "\nread_bytes:") + numberAfter(d.text, "\nwrite_bytes:")
}

func (d diskReading) record(r *recorder, p process) {
	if d.text != nil {
		r.frameAt(p.member("io"), d.at, d.text)
	}
}

// busiest returns the processes that used most CPU or disk since the survey, as they were then.
func busiest(host survey, diskThen, diskNow map[int]diskReading) []process {
	cpu, disk := map[int]int{}, map[int]int{}
	for _, p := range host.processes {
		if now, alive := p.again(); alive {
			cpu[p.pid], disk[p.pid] = now.cpuTicks-p.cpuTicks, diskNow[p.pid].bytes()-diskThen[p.pid].bytes()
		}
	}
	return append(top(host.processes, func(p process) int { return cpu[p.pid] }), top(host.processes, func(p process) int { return disk[p.pid] })...)
}

// describe records what is read once, and reports whether the process was still there.
func describe(r *recorder, host survey, p process, disk diskReading) bool {
	who, err := p.identity()
	network := host.networkOf[p.pid]
	if hasEnded(err) || r.failed(err) || network == nil {
		return false
	}
	unit, container := p.placement()
	entry := bundle.Process{PID: p.pid, PPID: p.ppid, Name: p.name, UID: who.UID, Netns: network.id,
		Root: p.rootName(), Unit: optional(unit), Container: optional(container)}
	r.add(0, func(b *bundle.Bundle) { b.Manifest.Processes = append(b.Manifest.Processes, entry) })
	r.frameAt(p.member("stat"), p.readAt, p.stat)
	disk.record(r, p)
	copyProcessFile(r, p, "oom_score_adj")
	copyProcessFile(r, p, "limits")
	copyProcessFile(r, p, "cgroup")
	if arguments, err := p.list("cmdline"); !hasEnded(err) && !r.failed(err) {
		if databaseKinds[p.name] != "" {
			arguments = databaseArguments(arguments)
		} else if !p.isJava() && !p.isNginx() {
			// Any argument of an unknown program could be a secret, and no rule reads them.
			program, _, _ := strings.Cut(arguments[0], " ")
			arguments = []string{program}
		}
		r.redactedFrame(p.member("cmdline"), redact.Arguments, asLines(arguments))
	}
	if p.isJava() {
		if variables, err := p.environment(); !hasEnded(err) && !r.failed(err) {
			r.redactedFrame(p.member("environ"), redact.Arguments, asLines(variables))
		}
	}
	return true
}

// environment returns the allowlisted variables as NAME=value.
func (p process) environment() ([]string, error) {
	variables, err := p.list("environ")
	return slices.DeleteFunc(variables, func(v string) bool { return !allowedVariable().MatchString(v) }), err
}

func copyProcessFile(r *recorder, p process, name string) {
	if text, err := p.fs.Read(p.path(name)); !hasEnded(err) && !r.failed(err) {
		r.frame(p.member(name), text)
	}
}

var lineBreaks = strings.NewReplacer("\n", " ", "\r", " ")

func asLines(items []string) string {
	var text strings.Builder
	for _, item := range items {
		text.WriteString(lineBreaks.Replace(item) + "\n")
	}
	return text.String()
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
