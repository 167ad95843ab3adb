package allowlist

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"tunediff/agent/internal/lazy"
	"tunediff/agent/internal/redact"
)

var hunkHeader = lazy.Regexp(`^@@ -(\d{1,8})(?:,(\d{1,8}))? \+\d{1,8}(?:,(\d{1,8}))? @@\n$`)

const noNewline = "\\ No newline at end of file\n"

var errMalformed = errors.New("the diff is malformed")

// fingerprint is the hash of a text without the lines, counted from 1, that hold secrets.
func fingerprint(text string, hidden []int) string {
	hash, number := sha256.New(), 0
	for line := range strings.Lines(text) {
		number++
		if _, isHidden := slices.BinarySearch(hidden, number); !isHidden {
			hash.Write([]byte(line))
		}
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// patcher applies a unified diff exactly: no offset, no fuzz.
type patcher struct {
	old, new      []string
	at            int   // the old lines that are used up
	hidden, moved []int // the numbers of the lines with secrets, in the old text and in the new
}

// patch returns the new text, and where the hidden lines are in it. A hunk that reaches a hidden
// line is refused before it is compared, or the answer would tell whether a secret was guessed.
func patch(file File, diff string, hidden []int) (string, []int, error) {
	lines := slices.Collect(strings.Lines(diff))
	from := "--- a" + file.Path
	if file.IsNew {
		from = "--- /dev/null"
	}
	if len(lines) < 3 || strings.TrimRight(lines[0], "\t\n") != from || strings.TrimRight(lines[1], "\t\n") != "+++ b"+file.Path {
		return "", nil, errors.New("the diff is not of this file")
	}
	p := patcher{old: slices.Collect(strings.Lines(file.Old)), hidden: hidden}
	for lines = lines[2:]; len(lines) > 0; {
		var err error
		if lines, err = p.hunk(lines); err != nil {
			return "", nil, err
		}
	}
	p.copyUpTo(len(p.old))
	for _, line := range p.new[:max(len(p.new)-1, 0)] {
		if !strings.HasSuffix(line, "\n") { // It would merge with the next line, which may be a hidden one.
			return "", nil, errMalformed
		}
	}
	return strings.Join(p.new, ""), p.moved, nil
}

func (p *patcher) copyUpTo(end int) {
	for ; p.at < end; p.at++ {
		p.new = append(p.new, p.old[p.at])
		if _, isHidden := slices.BinarySearch(p.hidden, p.at+1); isHidden {
			p.moved = append(p.moved, len(p.new))
		}
	}
}

// hunk applies the first hunk, and returns the lines after it.
func (p *patcher) hunk(lines []string) ([]string, error) {
	header := hunkHeader().FindStringSubmatch(lines[0])
	if header == nil {
		return nil, errMalformed
	}
	start, oldLeft, newLeft := count(header[1]), count(header[2]), count(header[3])
	if oldLeft > 0 {
		start--
	}
	if start < p.at || start+oldLeft > len(p.old) {
		return nil, errors.New("the diff does not fit the file")
	}
	if slices.ContainsFunc(p.hidden, func(line int) bool { return line > start && line <= start+oldLeft }) {
		return nil, errors.New("the diff reaches a line that holds a secret")
	}
	p.copyUpTo(start)
	for lines = lines[1:]; oldLeft > 0 || newLeft > 0; {
		if len(lines) == 0 {
			return nil, errMalformed
		}
		sign, text := lines[0][0], lines[0][1:]
		if lines = lines[1:]; len(lines) > 0 && lines[0] == noNewline {
			text, lines = strings.TrimSuffix(text, "\n"), lines[1:]
		}
		inOld, inNew := sign == ' ' || sign == '-', sign == ' ' || sign == '+'
		switch {
		case text == "" || !(inOld || inNew) || (inOld && oldLeft == 0) || (inNew && newLeft == 0):
			return nil, errMalformed
		case inOld && p.old[p.at] != text:
			return nil, fmt.Errorf("the diff does not fit line %d", p.at+1)
		case !inOld && !isPlainLine(text):
			return nil, errors.New("the diff adds a control character, or text that was redacted")
		}
		if inOld {
			p.at, oldLeft = p.at+1, oldLeft-1
		}
		if inNew {
			p.new, newLeft = append(p.new, text), newLeft-1
		}
	}
	return lines, nil
}

func count(text string) int {
	if text == "" {
		return 1
	}
	number, _ := strconv.Atoi(text)
	return number
}

// isPlainLine refuses every character at which some program ends a line or a string.
func isPlainLine(line string) bool {
	if body, isEnded := strings.CutSuffix(line, "\n"); isEnded {
		line = strings.TrimSuffix(body, "\r")
	}
	return !strings.Contains(line, redact.Marker) && !strings.ContainsFunc(line, func(r rune) bool {
		return (unicode.IsControl(r) && r != '\t') || r == '\u2028' || r == '\u2029'
	})
}
