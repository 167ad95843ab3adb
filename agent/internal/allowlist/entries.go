package allowlist

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const bom = "\ufeff"

var (
	errNoSetting = errors.New("the diff changes no setting")
	errComments  = errors.New("the diff changes a comment")
)

// entry is one statement of a flat file. Only one that a plan might change has a name.
type entry struct {
	name, scope string
	value       string // of one without a name, all that gives it its meaning
	label       string // for a refusal
	line        int
}

// edit is the values of one setting in one file, in order, where they differ.
type edit struct {
	name     string
	old, new []string
}

// added is the values that the old file did not have.
func (e edit) added() []string { return without(e.new, e.old) }

func (e edit) isRemoval() bool { return len(e.new) < len(e.old) }

// without takes one item of all away for each of others.
func without(all, others []string) (rest []string) {
	left := map[string]int{}
	for _, item := range others {
		left[item]++
	}
	for _, item := range all {
		if left[item]--; left[item] < 0 {
			rest = append(rest, item)
		}
	}
	return rest
}

func last(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// editsBetween requires that the entries without a name are the same, and returns how the others differ.
func editsBetween(old, new []entry) ([]edit, error) {
	type place struct{ name, scope string }
	var order []place
	var fixed [2][]entry
	values := map[place]*[2][]string{}
	for side, entries := range [][]entry{old, new} {
		for _, e := range entries {
			if e.name == "" {
				fixed[side] = append(fixed[side], e)
				continue
			}
			at := place{e.name, e.scope}
			if values[at] == nil {
				order, values[at] = append(order, at), &[2][]string{}
			}
			values[at][side] = append(values[at][side], e.value)
		}
	}
	if err := requireSame(fixed[0], fixed[1]); err != nil {
		return nil, err
	}
	var edits []edit
	for _, at := range order {
		e := edit{at.name, values[at][0], values[at][1]}
		switch {
		case slices.Equal(e.old, e.new):
		case len(e.old) == len(e.new) && len(e.added()) == 0:
			return nil, fmt.Errorf("the diff reorders the lines of %s", e.name)
		default:
			edits = append(edits, e)
		}
	}
	if len(edits) == 0 {
		return nil, errNoSetting
	}
	return edits, nil
}

func requireSame(old, new []entry) error {
	for i := range max(len(old), len(new)) {
		switch {
		case i < len(old) && i < len(new) && old[i].value == new[i].value:
		case len(old) > len(new):
			return fmt.Errorf("the diff removes %.80s from line %d, which is not allowed", old[i].label, old[i].line)
		default:
			return fmt.Errorf("the diff adds or changes %.80s on line %d, which is not on the allowlist", new[i].label, new[i].line)
		}
	}
	return nil
}

// requireSameComments lets a comment move, or go with the setting that it follows, and no more.
func requireSameComments(old, new, marks string) error {
	comments := func(text string) (all, alone []string) {
		for line := range strings.Lines(strings.TrimPrefix(text, bom)) {
			line = strings.TrimSpace(line)
			if at := strings.IndexAny(line, marks); at >= 0 {
				if all = append(all, line[at:]); at == 0 {
					alone = append(alone, line)
				}
			}
		}
		return all, alone
	}
	oldAll, oldAlone := comments(old)
	newAll, _ := comments(new)
	if len(without(newAll, oldAll)) > 0 || len(without(oldAlone, newAll)) > 0 {
		return errComments
	}
	return nil
}

// unixLines splits a text whose readers disagree on whether a carriage return or a NUL ends a line.
func unixLines(text string) ([]string, error) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if strings.ContainsAny(text, "\r\x00") {
		return nil, errors.New("it has a stray carriage return or NUL, so its lines are ambiguous")
	}
	return strings.Split(text, "\n"), nil
}

func isContinued(line string) bool { return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 }

func trimBlanks(text string) string { return strings.Trim(text, " \t") }

func inFile(file File, err error) error { return fmt.Errorf("%s: %w", file.Path, err) }
