package actuator

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
)

// Prometheus reads the prometheus endpoint, in one request. Requests for URIs below ownPath are left out.
func Prometheus(get Get, ownPath string) (Series, error) {
	body, err := get("/prometheus")
	if err != nil {
		return nil, err
	}
	labels := map[string]string{}
	for _, m := range meters {
		if m.timer {
			labels[m.series+"_count"], labels[m.series+"_sum"] = m.label, m.label
		} else {
			labels[m.series] = m.label
		}
	}
	found := Series{}
	for line := range bytes.Lines(body) {
		end := max(bytes.IndexAny(line, "{ "), 0)
		label, wanted := labels[string(line[:end])]
		if !wanted {
			continue
		}
		name, rest := string(line[:end]), string(line[end:])
		closing := strings.LastIndexByte(rest, '}') + 1
		number, _, _ := strings.Cut(strings.TrimSpace(rest[closing:]), " ")
		value, err := strconv.ParseFloat(number, 64)
		if err != nil {
			continue
		}
		if isOwn(labelOf(rest[:closing], "uri"), ownPath) {
			value = 0
		}
		found.add(name, label, labelOf(rest[:closing], label), value)
	}
	if len(found) == 0 {
		return nil, errors.New("the answer holds no Micrometer metrics")
	}
	return found, nil
}

func labelOf(labels, name string) string {
	for _, before := range []string{"{", ","} {
		if _, rest, ok := strings.Cut(labels, before+name+`="`); ok {
			value, _, _ := strings.Cut(rest, `"`)
			return value
		}
	}
	return ""
}

func isOwn(uri, ownPath string) bool {
	return strings.HasPrefix(uri, ownPath+"/metrics") || uri == ownPath+"/prometheus" ||
		(ownPath != "" && strings.HasPrefix(uri, ownPath+"/"))
}
