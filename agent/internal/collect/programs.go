package collect

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const maxPrograms = 500

type headcount struct{ processes, threads int }

// programs counts the processes and threads of each program and each user.
func programs(host survey) collector {
	return collector{name: "programs", start: func(r *recorder) {
		byName, byUser := map[string]headcount{}, map[int]headcount{}
		for _, p := range host.processes {
			name := lineBreaks.Replace(p.name)
			byName[name] = headcount{byName[name].processes + 1, byName[name].threads + p.threads}
			byUser[p.uid] = headcount{byUser[p.uid].processes + 1, byUser[p.uid].threads + p.threads}
		}
		table := []byte("processes threads name\n")
		for _, name := range slices.Sorted(maps.Keys(byName))[:min(len(byName), maxPrograms)] {
			table = fmt.Appendln(table, byName[name].processes, byName[name].threads, name)
		}
		r.frame("host/programs", table)
		names := userNames(host.fs.Line("/etc/passwd"))
		table = []byte("uid processes threads name\n")
		for _, uid := range slices.Sorted(maps.Keys(byUser)) {
			name, known := names[uid]
			if !known {
				name = "-"
			}
			table = fmt.Appendln(table, uid, byUser[uid].processes, byUser[uid].threads, name)
		}
		r.frame("host/users", table)
	}}
}

func userNames(passwd string) map[int]string {
	names := map[int]string{}
	for _, line := range slices.Backward(strings.Split(passwd, "\n")) { // The first entry wins.
		if fields := strings.Split(line, ":"); len(fields) > 2 {
			if uid, err := strconv.Atoi(fields[2]); err == nil {
				names[uid] = fields[0]
			}
		}
	}
	return names
}
