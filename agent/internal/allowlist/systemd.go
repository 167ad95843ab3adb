package allowlist

import (
	"fmt"
	"strings"
)

// parseUnit takes a line as continued if any version of systemd does. Such lines cannot be changed.
func parseUnit(text string) (entries []entry, err error) {
	lines, err := unixLines(text)
	section := ""
	isComment := func(line string) bool {
		body := trimBlanks(line)
		return strings.HasPrefix(body, "#") || strings.HasPrefix(body, ";")
	}
	continues := func(line string) bool { return strings.HasSuffix(trimBlanks(line), `\`) }
	for i := 0; i < len(lines); i++ {
		first := i
		for i+1 < len(lines) && (continues(lines[i]) || (i > first && isComment(lines[i]))) {
			i++
		}
		whole := strings.Join(lines[first:i+1], "\n")
		if first == 0 {
			whole = strings.TrimPrefix(whole, bom)
		}
		whole = trimBlanks(whole)
		key, value, isSet := strings.Cut(whole, "=")
		e := entry{value: section + whole, label: trimBlanks(key), line: first + 1}
		_, isListed := allowed().Settings[Systemd][e.label]
		switch {
		case whole == "":
			continue
		case whole == "[Service]":
			section = whole
			continue
		case whole[0] == '[' || strings.Contains(whole, "\n["):
			section, e.value = whole, whole
		case isComment(whole) && i == first:
			e.value, e.label = whole, "a comment"
		case isListed && isSet && i == first && section == "[Service]":
			e.name, e.value = e.label, trimBlanks(value)
		}
		entries = append(entries, e)
	}
	return entries, err
}

func compareSystemd(v view) (settings []Setting, err error) {
	for _, file := range v.filesOf(Systemd) {
		edits, err := parsedEdits(v, file, parseUnit)
		if err != nil {
			return nil, inFile(file, err)
		}
		for _, e := range edits {
			if e.isRemoval() {
				return nil, inFile(file, fmt.Errorf("the diff removes %s", e.name))
			}
			for _, value := range append(e.added(), last(e.new)) {
				if err := checkValue(Systemd, e.name, value); err != nil {
					return nil, inFile(file, err)
				}
			}
			for _, service := range file.services {
				settings = append(settings, Setting{Format: Systemd, Name: e.name, Service: service.Name, Value: last(e.new)})
			}
		}
	}
	return settings, nil
}

func parsedEdits(v view, file File, parse func(string) ([]entry, error)) ([]edit, error) {
	oldText, newText := v.both(file)
	old, err := parse(oldText)
	if err != nil {
		return nil, err
	}
	new, err := parse(newText)
	if err != nil {
		return nil, fmt.Errorf("after the diff, %w", err)
	}
	return editsBetween(old, new)
}
