// Package redact replaces secrets with a marker. It never adds or removes a
// line, and a config file keeps its syntax. testdata/redaction-vectors.json is its contract.
package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Marker stands where a secret was.
const Marker = "<redacted>"

// Kind is a text's syntax.
type Kind string

// The kinds of text.
const (
	Nginx      Kind = "nginx"
	YAML       Kind = "yaml"
	Properties Kind = "properties"
	Systemd    Kind = "systemd"
	Sysctl     Kind = "sysctl"
	Log        Kind = "log"
	Arguments  Kind = "arguments" // an argument, or a NAME=value variable, a line
	XML        Kind = "xml"
	Redis      Kind = "redis"
	Plain      Kind = "plain"  // any other text
	Status     Kind = "status" // counters that a server names, where only the operator's patterns apply
)

// span is the byte range of a secret.
type span struct{ start, end int }

var finders = map[Kind]func(string) []span{
	Nginx: inNginx, YAML: inYAML, Properties: inProperties, Systemd: inSystemd,
	Sysctl: inProperties, Log: inLog, Arguments: inArguments, XML: inXML, Redis: inRedis, Plain: inWords,
}

// Text returns text without its secrets, and the numbers, from 1, of the lines that changed.
// It also removes what the operator's patterns match in a line: their first group, if they have one.
func Text(kind Kind, text string, patterns ...*regexp.Regexp) (string, []int) {
	spans := inPatterns(text, patterns)
	if kind != Status {
		spans = slices.Concat(spans, finders[kind](text), inAnyText(text, kind == Nginx))
	}
	var out strings.Builder
	var changed []int
	at, number := 0, 1
	for _, secret := range merged(spans) {
		out.WriteString(text[at:secret.start])
		number += strings.Count(text[at:secret.start], "\n")
		for line := range strings.Lines(text[secret.start:secret.end]) {
			// Indentation, line ends and continuation marks are syntax.
			body := strings.TrimLeft(line, " \t")
			out.WriteString(line[:len(line)-len(body)])
			content := strings.TrimRight(body, "\r\n")
			if content != body && isContinued(content) {
				content = content[:len(content)-1]
			}
			if content != "" {
				out.WriteString(Marker)
				changed = append(changed, number)
			}
			out.WriteString(body[len(content):])
			number += strings.Count(line, "\n")
		}
		at = secret.end
	}
	out.WriteString(text[at:])
	return out.String(), slices.Compact(changed)
}

func inPatterns(text string, patterns []*regexp.Regexp) (spans []span) {
	for _, pattern := range patterns {
		for _, line := range linesOf(text) {
			for _, match := range pattern.FindAllStringSubmatchIndex(line.text, -1) {
				if len(match) > 2 && match[2] >= 0 {
					match = match[2:]
				}
				spans = append(spans, span{line.start + match[0], line.start + match[1]})
			}
		}
	}
	return spans
}

func merged(spans []span) (out []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	for _, next := range spans {
		if last := len(out) - 1; last >= 0 && next.start <= out[last].end {
			out[last].end = max(out[last].end, next.end)
		} else if next.start < next.end {
			out = append(out, next)
		}
	}
	return out
}

// line is a line without its ending, and its offset in the text.
type line struct {
	text  string
	start int
}

func (l line) end() int { return l.start + len(l.text) }

func linesOf(text string) (lines []line) {
	at := len(text) - len(strings.TrimPrefix(text, "\ufeff"))
	for whole := range strings.Lines(text[at:]) {
		lines = append(lines, line{strings.TrimRight(whole, "\r\n"), at})
		at += len(whole)
	}
	return lines
}

func isContinued(line string) bool {
	return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1
}

func shifted(spans []span, by int) []span {
	for i := range spans {
		spans[i].start += by
		spans[i].end += by
	}
	return spans
}
