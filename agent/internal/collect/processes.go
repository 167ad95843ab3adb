package collect

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/redact"
)

// Telling a socket from a file costs a system call, so above this it is done at the start and end only.
const maxRoutineSocketCount = 2048

// Variables that decide how a JVM or Spring Boot is tuned. No others are kept.
var allowedVariable = regexp.MustCompile(`^(?:JAVA_TOOL_OPTIONS|JDK_JAVA_OPTIONS|_JAVA_OPTIONS|` +
	`SERVER_(?:PORT|ADDRESS|CONNECTION_?TIMEOUT|TOMCAT_\w+|SERVLET_CONTEXT_?PATH|SSL_ENABLED)|MANAGEMENT_(?:SERVER|ENDPOINTS)_\w+|LOGGING_CONFIG|` +
	`SPRING_(?:APPLICATION_(?:JSON|NAME)|(?:PROFILES|CONFIG|THREADS|MAIN|DATASOURCE_HIKARI)_\w+))=`)

// processDetails records the processes that matter.
func processDetails(host survey) collector {
	var watched []process
	isDue := often(1)
	return collector{
		name: "processes",
		start: func(r *recorder) {
			notable := host.notable
			if len(notable) > maxProcesses {
				r.failed(fmt.Errorf("only %d of %d notable processes are recorded", maxProcesses, len(notable)))
			}
			for _, p := range notable[:min(len(notable), maxProcesses)] {
				if describe(r, host, p) {
					watched = append(watched, p)
					copyProcessFile(r, p, "status")
				}
			}
		},
		sample: func(r *recorder, now tick) {
			if !isDue(now) {
				return
			}
			for _, p := range watched {
				if _, alive := p.again(); alive {
					countDescriptors(r, p, now.isEdge())
				}
			}
		},
		finish: func(r *recorder) {
			for _, p := range busiest(host) {
				if !slices.ContainsFunc(watched, func(w process) bool { return w.pid == p.pid }) && describe(r, host, p) {
					watched = append(watched, p)
					countDescriptors(r, p, false)
				}
			}
			for _, p := range watched {
				if now, alive := p.again(); alive {
					r.frameAt(p.member("stat"), now.readAt, now.stat)
					copyProcessFile(r, p, "status")
				}
			}
		},
	}
}

// busiest returns the processes that used most CPU since the survey, as they were then.
func busiest(host survey) []process {
	used := map[int]int{}
	for _, p := range host.processes {
		if now, alive := p.again(); alive {
			used[p.pid] = now.cpuTicks - p.cpuTicks
		}
	}
	return top(host.processes, func(p process) int { return used[p.pid] })
}

// describe records what is read once, and reports whether the process was still there.
func describe(r *recorder, host survey, p process) bool {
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
	return slices.DeleteFunc(variables, func(v string) bool { return !allowedVariable.MatchString(v) }), err
}

func copyProcessFile(r *recorder, p process, name string) {
	if text, err := p.fs.Read(p.path(name)); !hasEnded(err) && !r.failed(err) {
		r.frame(p.member(name), text)
	}
}

func countDescriptors(r *recorder, p process, thorough bool) {
	names, err := p.fs.Names(p.path("fd"), 0)
	if errors.Is(err, fs.ErrPermission) {
		err = fmt.Errorf("descriptors of other users' processes: %w", fs.ErrPermission)
	}
	if hasEnded(err) || r.failed(err) {
		return
	}
	sockets := -1
	if thorough || len(names) <= maxRoutineSocketCount {
		if inodes, err := p.socketInodes(names); err == nil {
			sockets = len(inodes)
		}
	}
	r.frame(p.member("fds"), fmt.Appendf(nil, "open sockets\n%d %s\n", len(names), cell(sockets)))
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
