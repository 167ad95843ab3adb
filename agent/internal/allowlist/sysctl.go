package allowlist

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"tunediff/agent/internal/lazy"
)

// Of two files with one name, the one in the earlier folder is read.
var sysctlFolders = []string{sysctlDir, "/run/sysctl.d", "/usr/local/lib/sysctl.d", "/usr/lib/sysctl.d", "/lib/sysctl.d"}

func isKnownSysctl(key string) bool {
	_, isListed := allowed().Settings[Sysctl][key]
	return isListed || isObsolete(Sysctl, key) || zeroedBy(key) != ""
}

func zeroedBy(key string) string {
	for name, rule := range allowed().Settings[Sysctl] {
		if rule.Zeroes == key && key != "" {
			return name
		}
	}
	return ""
}

// No loader strips a comment, but the kernel stops reading after a single number.
var commentedNumber = lazy.Regexp(`^([0-9]+) [#;]`)

// parseSysctl keeps in the value whatever makes a line fail: a byte order mark, or a comment after a list.
func parseSysctl(lines []string) (entries []entry) {
	for i, line := range lines {
		body, isMarked := strings.CutPrefix(line, bom)
		if body = trimBlanks(body); body == "" || body[0] == '#' || body[0] == ';' {
			continue
		}
		key, value, isSet := strings.Cut(body, "=")
		key = strings.TrimPrefix(trimBlanks(key), "-")
		if !strings.Contains(key, ".") {
			key = strings.ReplaceAll(key, "/", ".")
		}
		e := entry{value: line, label: key, line: i + 1}
		if isSet && isKnownSysctl(key) {
			e.name, e.value = key, strings.Join(strings.FieldsFunc(value, func(r rune) bool { return r == ' ' || r == '\t' }), " ")
			if match := commentedNumber().FindStringSubmatch(e.value); match != nil {
				e.value = match[1]
			}
			if isMarked {
				e.value = bom + e.value
			}
		}
		entries = append(entries, e)
	}
	return entries
}

// loaded is the value that each key ends with: at boot under systemd, and after `sysctl --system`.
type loaded struct{ atBoot, onReload map[string]string }

func loadSysctl(v view) (loaded, error) {
	byName := map[string]string{}
	for _, folder := range slices.Backward(sysctlFolders) {
		names, err := v.host.Glob(folder + "/*.conf")
		if err != nil {
			return loaded{}, err
		}
		for _, file := range v.filesOf(Sysctl) {
			if file.IsNew && v.isAfter && folder == sysctlDir {
				names = append(names, file.Path)
			}
		}
		for _, name := range names {
			byName[path.Base(name)] = name
		}
	}
	values := map[string]string{}
	load := func(name string) error {
		_, text, err := v.text(Sysctl, name)
		for _, e := range parseSysctl(strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")) {
			if e.name != "" && !strings.HasPrefix(e.value, bom) {
				values[e.name] = e.value
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}
	for _, base := range slices.Sorted(maps.Keys(byName)) {
		if err := load(byName[base]); err != nil {
			return loaded{}, err
		}
	}
	atBoot := maps.Clone(values)
	return loaded{atBoot, values}, load(sysctlConf)
}

func sysctlEdits(v view, file File) ([]edit, error) {
	old, new := v.both(file)
	oldLines, oldErr := unixLines(old)
	newLines, newErr := unixLines(new)
	if oldErr != nil || newErr != nil {
		return nil, errors.Join(oldErr, newErr)
	}
	edits, err := editsBetween(parseSysctl(oldLines), parseSysctl(newLines))
	if err != nil {
		return nil, err
	}
	return edits, requireSameComments(old, new, "#;")
}

func compareSysctl(before view) (settings []Setting, err error) {
	wanted := map[string]string{} // empty for a key that only loses lines
	for _, file := range before.filesOf(Sysctl) {
		edits, err := sysctlEdits(before, file)
		if err != nil {
			return nil, inFile(file, err)
		}
		for _, e := range edits {
			wanted[e.name] += ""
			for _, value := range e.added() {
				if err := checkValue(Sysctl, e.name, value); err != nil {
					return nil, inFile(file, err)
				}
				if wanted[e.name] != "" && wanted[e.name] != value {
					return nil, fmt.Errorf("the plan gives %s two values", e.name)
				}
				wanted[e.name] = value
			}
		}
	}
	if err := checkModules(before, wanted); err != nil || len(wanted) == 0 {
		return nil, err
	}
	old, oldErr := loadSysctl(before)
	new, newErr := loadSysctl(before.after())
	if oldErr != nil || newErr != nil {
		return nil, errors.Join(oldErr, newErr)
	}
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		value := wanted[key]
		isUnmoved := old.atBoot[key] == new.atBoot[key] && old.onReload[key] == new.onReload[key]
		switch {
		case value != "" && (new.onReload[key] != value || !gives(key, new.atBoot[key], value)):
			return nil, fmt.Errorf("another sysctl file would override %s = %s", key, value)
		case value == "" && wanted[zeroedBy(key)] != "":
			continue
		case value == "" && !isUnmoved && !(isObsolete(Sysctl, key) && new.onReload[key] == ""):
			return nil, fmt.Errorf("the plan removes the line that decides %s", key)
		}
		settings = append(settings, Setting{Format: Sysctl, Name: key, Value: value})
	}
	return settings, nil
}

// gives reports whether what a key gets at boot is as good as the plan's value. The editors leave a line
// alone that has more room already. A host that sets it in sysctl.conf alone may not boot with systemd.
func gives(key, atBoot, value string) bool {
	switch {
	case atBoot == "" || atBoot == value:
		return true
	case key == "net.ipv4.ip_local_reserved_ports":
		return !slices.ContainsFunc(strings.Split(value, ","), func(span string) bool {
			return !slices.ContainsFunc(strings.Split(atBoot, ","), func(held string) bool { return spans(held, span, "-") })
		})
	case key == "net.ipv4.ip_local_port_range":
		return spans(atBoot, value, " ")
	case !allowed().Settings[Sysctl][key].IsCeiling:
		return false
	}
	return slices.EqualFunc(strings.Fields(atBoot), strings.Fields(value), isAtLeast)
}

// spans compares two ranges of ports.
func spans(outer, inner, separator string) bool {
	a, b := strings.Split(outer, separator), strings.Split(inner, separator)
	return isAtLeast(b[0], a[0]) && isAtLeast(last(a), last(b))
}

func isAtLeast(text, least string) bool {
	a, errA := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	b, errB := strconv.ParseInt(strings.TrimSpace(least), 10, 64)
	return errA == nil && errB == nil && a >= b
}

// checkModules allows the one line that makes conntrack's keys exist at boot.
func checkModules(v view, wanted map[string]string) error {
	for _, file := range v.filesOf(modules) {
		old, new := v.both(file)
		isNeeded := wanted["net.netfilter.nf_conntrack_max"]+wanted["net.netfilter.nf_conntrack_buckets"] != ""
		rest, isKept := strings.CutPrefix(new, old)
		isOwnLine := old == "" || strings.HasSuffix(old, "\n") || strings.HasPrefix(rest, "\n")
		if !isNeeded || !isKept || !isOwnLine || strings.Trim(rest, "\r\n") != "nf_conntrack" {
			return inFile(file, errors.New("only nf_conntrack may be added, and only with one of its sysctls"))
		}
	}
	return nil
}
