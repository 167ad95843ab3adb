package collect

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	maxThreads = 10000 // of all processes together, at each reading
	maxPools   = 40
)

type threadPool struct{ count, running, sleeping, disk, voluntary, involuntary, cpuTicks int }

// recordThreads sums a process's threads by pool, and returns how many it read.
func recordThreads(r *recorder, p process) int {
	ids, _ := p.fs.Names(p.path("task"), 0)
	pools := map[string]*threadPool{}
	for _, id := range ids {
		var thread process
		thread.stat, _ = p.fs.ReadShort(p.path("task/" + id + "/stat"))
		status, err := p.fs.Read(p.path("task/" + id + "/status"))
		if !thread.parseStat() || err != nil {
			continue
		}
		name := poolName(thread.name)
		if pools[name] == nil {
			pools[name] = &threadPool{}
		}
		pool := pools[name]
		pool.count++
		switch thread.state {
		case 'R':
			pool.running++
		case 'S':
			pool.sleeping++
		case 'D':
			pool.disk++
		}
		pool.voluntary += numberAfter(status, "\nvoluntary_ctxt_switches:")
		pool.involuntary += numberAfter(status, "\nnonvoluntary_ctxt_switches:")
		pool.cpuTicks += thread.cpuTicks
	}
	names := slices.SortedFunc(maps.Keys(pools), func(a, b string) int {
		return cmp.Or(pools[b].count-pools[a].count, pools[b].cpuTicks-pools[a].cpuTicks, cmp.Compare(a, b))
	})
	table := []byte("count running sleeping disk voluntary involuntary cpu_ticks name\n")
	for _, name := range names[:min(len(names), maxPools)] {
		pool := pools[name]
		table = fmt.Appendln(table, pool.count, pool.running, pool.sleeping, pool.disk, pool.voluntary, pool.involuntary, pool.cpuTicks, name)
	}
	if len(names) > 0 {
		r.frame(p.member("threads"), table)
	}
	return len(ids)
}

// poolName drops a thread's own number.
func poolName(thread string) string {
	return cmp.Or(strings.TrimSpace(lineBreaks.Replace(strings.TrimRight(thread, "0123456789-_#:/. "))), "unnamed")
}

// numberAfter reads the number that follows a label, or gives 0.
func numberAfter(text []byte, label string) int {
	_, rest, _ := bytes.Cut(text, []byte(label))
	rest, _, _ = bytes.Cut(rest, []byte("\n"))
	number, _ := strconv.Atoi(string(bytes.TrimSpace(rest)))
	return number
}
