package collect

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/config"
	"tunediff/agent/internal/dbstatus"
	"tunediff/agent/internal/lazy"
	"tunediff/agent/internal/redact"
)

var databaseKinds = map[string]string{
	"mysqld": "mysql", "mariadbd": "mariadb", "postgres": "postgresql", "postmaster": "postgresql",
	"redis-server": "redis", "valkey-server": "redis",
}

var redisNamedFile = lazy.Regexp(`(?m)^config_file = (/.*)`)

// databaseServers returns the main process of each database server.
func (host survey) databaseServers() (servers []process) {
	names := map[int]string{}
	for _, p := range host.processes {
		if databaseKinds[p.name] != "" {
			names[p.pid] = p.name
		}
	}
	for _, p := range host.processes {
		if names[p.pid] != "" && names[p.ppid] != p.name {
			servers = append(servers, p)
		}
	}
	return servers
}

// databases records each database server's files and, where the operator gave access, its status.
func databases(host survey) collector {
	find := func(r *recorder) (sources []*statusSource) {
		servers, access := host.inNamingOrder(host.databaseServers()), map[int]config.Database{}
		var elsewhere []config.Database
		for _, database := range host.config.Databases {
			if server, ok := host.serverAt(database, servers); ok && access[server.pid].Kind == "" {
				access[server.pid] = database
			} else {
				elsewhere = append(elsewhere, database)
			}
		}
		for _, server := range servers {
			database, configured := access[server.pid]
			folder, copyNamed := recordDatabase(r, host, server, database.Name)
			if configured {
				sources = append(sources, databaseSource(folder, database, copyNamed))
			} else {
				sources = append(sources, notConfigured(folder, "the agent's config gives no access to it"))
			}
		}
		for _, database := range elsewhere {
			service := bundle.Service{Name: database.Name, Kind: database.Kind, PIDs: []int{}, Root: "unknown"}
			sources = append(sources, databaseSource(addService(r, service, portOf(database.Address)), database, func(string) {}))
		}
		return sources
	}
	return askServices("databases", find, tick.isEdge, "no database is running here or named in the agent's config")
}

func portOf(address string) uint16 {
	_, text, _ := net.SplitHostPort(address)
	port, _ := strconv.ParseUint(text, 10, 16)
	return uint16(port)
}

// serverAt returns the local process that a configured address leads to.
func (host survey) serverAt(database config.Database, servers []process) (process, bool) {
	family := strings.NewReplacer("mariadb", "mysql").Replace
	servers = slices.DeleteFunc(slices.Clone(servers), func(p process) bool { return family(databaseKinds[p.name]) != family(database.Kind) })
	name, _, _ := net.SplitHostPort(database.Address)
	isSocket := path.IsAbs(database.Address)
	if len(servers) == 0 || (!isSocket && !isOwnAddress(name)) {
		return process{}, false
	}
	isInside := func(p process) bool { return host.networkOf[p.pid] != nil && !host.networkOf[p.pid].host }
	for _, p := range servers {
		if !isInside(p) && slices.ContainsFunc(host.ports[p.pid], func(held netip.AddrPort) bool { return held.Port() == portOf(database.Address) }) {
			return p, true
		}
	}
	// A socket, or a container's published port, can only be the one server of its kind.
	return servers[0], len(servers) == 1 && (isSocket || isInside(servers[0]) || len(host.ports[servers[0].pid]) == 0)
}

func isOwnAddress(name string) bool {
	if address := net.ParseIP(name); name == "localhost" || address.IsLoopback() {
		return true
	}
	own, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(own, func(a net.Addr) bool { return strings.HasPrefix(a.String(), name+"/") })
}

// recordDatabase also returns a way to copy a config file that only the server's status names.
func recordDatabase(r *recorder, host survey, server process, name string) (folder string, copyNamed func(string)) {
	copyNamed = func(string) {}
	service := bundle.Service{Name: name, Kind: databaseKinds[server.name], PID: server.pid, PIDs: []int{server.pid}, Root: server.rootName()}
	service.Cwd, _ = server.fs.Readlink(server.path("cwd"))
	// As with nginx, another program under a database's name must not have files read for it.
	program, err := server.program()
	if errors.Is(err, fs.ErrPermission) || databaseKinds[path.Base(program)] != "" || strings.Contains(path.Base(program), "-check-") {
		if files, err := server.files(r); !hasEnded(err) && !r.failed(err) {
			service.Config = copyDatabaseFiles(files, service, server)
			copyNamed = func(name string) {
				if tree := (databaseTree{files: files, syntax: redisSyntax}); len(service.Config) == 0 {
					tree.copy(name)
					addConfig(r, server.pid, tree.copied)
				}
			}
		}
	}
	return addService(r, service, host.lowestPort(server)), copyNamed
}

func databaseSource(folder string, database config.Database, copyNamed func(string)) *statusSource {
	client := &dbstatus.Client{Database: database}
	source, described := &statusSource{folder: folder, hangUp: client.Close}, false
	source.facts = func() string {
		if address, port, err := net.SplitHostPort(database.Address); err == nil {
			return "address = " + address + "\nport = " + port + "\n"
		}
		return ""
	}
	source.ask = func(ctx context.Context, r *recorder) error {
		ctx, cancel := context.WithTimeout(ctx, statusDeadline)
		defer cancel()
		reading, err := client.Read(ctx)
		members := map[string]string{"status": reading.Status, "activity": reading.Activity}
		if !described {
			copyNamed(firstGroup(redisNamedFile(), reading.Status))
			members["version"], members["variables"], described = reading.Version, reading.Variables, err == nil
		}
		for name, text := range members {
			if text != "" {
				r.frame(folder+name, []byte(r.redacted(redact.Status, text)))
			}
		}
		return err
	}
	return source
}
