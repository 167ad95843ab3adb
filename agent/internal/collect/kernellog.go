package collect

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/sys/unix"

	"tunediff/agent/internal/hostfs"
	"tunediff/agent/internal/redact"
)

const (
	maxKernelLines   = 200
	maxKernelRecords = 50000
)

// Lines with one of these, in lower case, are kept. Others, such as a firewall's, can name clients. At most 32.
var kernelLogHints = [...]string{
	"out of memory", "oom-kill", "killed process", "killed as a result of limit", "page allocation",
	"syn flooding", "table full", "table overflow", "orphaned sockets", "out of socket memory", "file-max limit",
	"fork rejected", "blocked for more than", "soft lockup", "i/o error", "-fs error", "remounting filesystem read-only",
	"link is down", "link down", "transmit queue", "tx unit hang", "clock throttled",
}

// hintIndex has a bit for each hint, under its first, second and third byte. A log is thousands of lines.
type hintIndex [3][256]uint32

func indexHints() *hintIndex {
	var index hintIndex
	for number, hint := range kernelLogHints {
		for place := range index {
			index[place][hint[place]] |= 1 << number
			index[place][byte(unicode.ToUpper(rune(hint[place])))] |= 1 << number
		}
	}
	return &index
}

func (index *hintIndex) areIn(text []byte) bool {
	for at := 0; at+len(index) <= len(text); at++ {
		for left := index[0][text[at]] & index[1][text[at+1]] & index[2][text[at+2]]; left != 0; left &= left - 1 {
			if hint := kernelLogHints[bits.TrailingZeros32(left)]; strings.EqualFold(string(text[at:min(len(text), at+len(hint))]), hint) {
				return true
			}
		}
	}
	return false
}

type kernelLine struct {
	logged time.Duration // since boot
	text   string
}

// kernelLog reads /dev/kmsg, which leaves the log as it is.
func kernelLog(host hostfs.FS) collector {
	fd := -1
	var old []kernelLine
	var opened time.Time
	return collector{
		name: "kernel-log",
		start: func(r *recorder) {
			file, err := host.Open("/dev/kmsg")
			if errors.Is(err, fs.ErrNotExist) {
				err = absent("there is no /dev/kmsg here")
			}
			if r.failed(err) {
				return
			}
			r.keep(file)
			if descriptor := int(file.Fd()); !r.failed(unix.SetNonblock(descriptor, true)) {
				fd, old, opened = descriptor, readKernelLines(descriptor), time.Now()
			}
		},
		finish: func(r *recorder) {
			var uptime unix.Timespec
			if fd < 0 || r.failed(unix.ClockGettime(unix.CLOCK_MONOTONIC, &uptime)) {
				return
			}
			lines, watched := append(old, readKernelLines(fd)...), time.Since(opened)
			table := []byte("age_ms text\n")
			for i := max(len(lines)-maxKernelLines, 0); i < len(lines); i++ {
				// The log's clock drifts from the system's, but which read found a line is certain.
				age := time.Duration(uptime.Nano()) - lines[i].logged
				if i < len(old) {
					age = max(age, watched+time.Second)
				} else {
					age = min(max(age, 0), watched)
				}
				table = fmt.Appendln(table, age.Milliseconds(), lines[i].text)
			}
			r.redactedFrame("host/kernel-log", redact.Log, string(table))
		},
	}
}

// readKernelLines reads records of the form "priority,sequence,microseconds,flags;text".
func readKernelLines(fd int) (lines []kernelLine) {
	buffer, hints := make([]byte, 8<<10), indexHints()
	for range maxKernelRecords {
		size, err := unix.Read(fd, buffer)
		if err == unix.EPIPE || err == unix.EINTR { // EPIPE: records were overwritten meanwhile.
			continue
		}
		if size <= 0 {
			break
		}
		for record := range bytes.Lines(buffer[:size]) {
			header, text, _ := bytes.Cut(record, []byte(";"))
			if !hints.areIn(text) {
				continue
			}
			// A priority of one digit is the kernel's own. Programs can write here too.
			if fields := strings.Split(string(header), ","); len(fields) > 2 && len(fields[0]) == 1 && fields[0] < "8" {
				microseconds, _ := strconv.ParseInt(fields[2], 10, 64)
				lines = append(lines, kernelLine{time.Duration(microseconds) * time.Microsecond, strings.TrimSpace(string(text))})
			}
		}
		if len(lines) > 2*maxKernelLines {
			lines = slices.Delete(lines, 0, maxKernelLines)
		}
	}
	return lines
}
