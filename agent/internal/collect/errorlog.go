package collect

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"tunediff/agent/internal/hostfs"
	"tunediff/agent/internal/lazy"
	"tunediff/agent/internal/redact"
)

const (
	maxLogSize     = 256 << 10
	maxJavaLogSize = 64 << 10
	maxJavaLine    = 4 << 10
)

// Other lines are a backend's output or an access log that shares the file, and could hold anything.
var nginxLogLine = lazy.Regexp(`^\d{4}/\d\d/\d\d \d\d:\d\d:\d\d \[(?:info|notice|warn|error|crit|alert|emerg)\] `)

// logFormat is how to choose among a program's log lines.
type logFormat struct {
	keeps  func(line string) bool
	choose func(lines []string) []string // those that fit the size cap
}

var (
	nginxLog = logFormat{nginxLogLine().MatchString, newest}
	javaLog  = logFormat{isJavaProblem, func(lines []string) []string { return lastOf(lines, maxJavaLogSize) }}
	// A stack trace's first line, and its causes.
	javaException = lazy.Regexp(`^(?:Caused by: |Exception in thread ".*" )?(?:\w+\.)+\w*(?:Exception|Error)\b`)
)

func isJavaProblem(line string) bool {
	head := line[:min(len(line), 200)]
	return len(line) <= maxJavaLine && (strings.Contains(head, "WARN") || strings.Contains(head, "ERROR") ||
		(line[0] != '\t' && javaException().MatchString(head)))
}

// errorLogs is where one service's logs ended when the capture began.
type errorLogs struct {
	format logFormat
	tree   *hostfs.Tree
	member string
	open   []openLog
}

type openLog struct {
	file   *os.File
	info   os.FileInfo
	offset int64
}

func watchErrorLogs(r *recorder, tree *hostfs.Tree, format logFormat, member string, names []string) *errorLogs {
	logs := &errorLogs{format: format, tree: tree, member: member}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		// A log that goes to a pipe or the journal leaves no member, which readers take as unknown.
		if err := logs.watch(r, name, io.SeekEnd); errors.Is(err, os.ErrPermission) && !strings.HasPrefix(name, "/dev/") {
			r.failed(err)
		}
	}
	return logs
}

func (l *errorLogs) watch(r *recorder, name string, from int) error {
	file, err := l.tree.Open(name)
	if err != nil {
		return err
	}
	r.keep(file)
	info, err := file.Stat()
	if err != nil || slices.ContainsFunc(l.open, func(log openLog) bool { return os.SameFile(log.info, info) }) {
		return err
	}
	offset, err := file.Seek(0, from)
	if err == nil {
		l.open = append(l.open, openLog{file, info, offset})
	}
	return err
}

func (l *errorLogs) record(r *recorder) {
	if len(l.open) == 0 {
		return
	}
	for _, log := range l.open {
		_ = l.watch(r, log.file.Name(), io.SeekStart) // It is a new file only if the log was rotated.
	}
	var lines []string
	for _, log := range l.open {
		text, err := log.newText()
		r.failed(err)
		for line := range strings.Lines(text) {
			if strings.HasSuffix(line, "\n") && l.format.keeps(line) {
				lines = append(lines, strings.Clone(line))
			}
		}
		lines = l.format.choose(lines)
	}
	r.redactedFrame(l.member, redact.Log, strings.Join(lines, ""))
}

// newest sorts lines by time, and keeps the last that fit the size cap.
func newest(lines []string) []string {
	const timestamp = len("2006/01/02 15:04:05")
	slices.SortStableFunc(lines, func(a, b string) int { return strings.Compare(a[:timestamp], b[:timestamp]) })
	return lastOf(lines, maxLogSize)
}

func lastOf(lines []string, limit int) []string {
	for first, size := len(lines)-1, 0; first >= 0; first-- {
		if size += len(lines[first]); size > limit {
			return slices.Delete(lines, 0, first+1)
		}
	}
	return lines
}

func (log openLog) newText() (string, error) {
	size, err := log.file.Seek(0, io.SeekEnd)
	if err != nil {
		return "", err
	}
	if size < log.offset { // logrotate's copytruncate
		log.offset = 0
	}
	start := max(log.offset, size-maxLogSize)
	text, err := io.ReadAll(io.NewSectionReader(log.file, start, size-start))
	if start > log.offset { // A line that lost its beginning may have lost a secret's name with it.
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return string(text), err
}
