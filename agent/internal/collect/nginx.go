package collect

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/hostfs"
	"tunediff/agent/internal/nginxconf"
	"tunediff/agent/internal/redact"
)

const (
	masterTitle   = "nginx: master process "
	maxNginxFiles = 5000
)

// nginx records each running nginx: its version, its include tree and what it logs during the capture.
func nginx(host survey, stubs *statusSources) collector {
	var logs []*errorLogs
	return collector{
		name: "nginx",
		start: func(r *recorder) {
			masters := slices.DeleteFunc(slices.Clone(host.processes), func(p process) bool { return !isNginxMaster(host, p) })
			if len(masters) == 0 {
				r.failed(absent("no nginx is running"))
			}
			for _, master := range host.inNamingOrder(masters) {
				if log := recordNginx(r, host, master, stubs); log != nil {
					logs = append(logs, log)
				}
			}
		},
		finish: func(r *recorder) {
			for _, log := range logs {
				log.record(r)
			}
		},
	}
}

func commandLine(p process) string {
	arguments, _ := p.list("cmdline")
	return strings.TrimSpace(strings.Join(arguments, " "))
}

func isNginxMaster(host survey, p process) bool {
	if !p.isNginx() {
		return false
	}
	// A set-user-ID program that is started under nginx's title must not have root read files for its caller.
	if program, err := p.program(); !errors.Is(err, fs.ErrPermission) && !isNginxName(path.Base(program)) {
		return false
	}
	title := commandLine(p)
	// With master_process off there is one process, and it keeps its command line.
	return strings.HasPrefix(title, masterTitle) || (!strings.HasPrefix(title, "nginx: ") && len(host.ports[p.pid]) > 0)
}

func recordNginx(r *recorder, host survey, master process, stubs *statusSources) *errorLogs {
	service := bundle.Service{Name: "nginx", Kind: "nginx", PID: master.pid, PIDs: []int{master.pid}, Root: master.rootName()}
	for _, p := range host.processes {
		if p.ppid == master.pid && p.isNginx() && !isNginxMaster(host, p) {
			service.PIDs = append(service.PIDs, p.pid)
		}
	}
	service.Cwd, _ = master.fs.Readlink(master.path("cwd"))
	files, err := master.files(r)
	if r.failed(err) {
		addService(r, service, host.lowestPort(master))
		return nil
	}
	command := parseNginxCommand(commandLine(master))
	build, err := readNginxBuild(master, files.Tree, command.program)
	r.failed(err)
	prefix, main, err := command.paths(build, service.Cwd)
	tree := nginxTree{files: files, prefix: prefix, folder: main[:max(strings.LastIndexByte(main, '/'), 0)], seen: map[string]bool{}}
	if !r.failed(err) {
		service.Config = []string{path.Clean(main)}
		tree.include(main)
	}
	folder := addService(r, service, host.lowestPort(master))
	if len(tree.seen) > 0 {
		stubs.add(stubStatusSource(host, master, folder, tree))
	}
	if build.version != "" {
		r.frame(folder+"version", []byte("nginx = "+build.version+"\n"))
	}
	// nginx points its standard error at its main log, wherever that was set.
	if target, err := master.fs.Readlink(master.path("fd/2")); err == nil && path.IsAbs(target) {
		tree.logs = append(tree.logs, target)
	}
	return watchErrorLogs(r, files.Tree, nginxLog, folder+"error-log", tree.logs)
}

// nginxTree follows include directives.
type nginxTree struct {
	files   configFiles
	folder  string // of the main file, which relative includes start from
	prefix  string // which other relative paths start from
	seen    map[string]bool
	logs    []string
	blocks  [][]string // that are open
	servers []*nginxServer
	refusal error // to read one of the files
}

func (t *nginxTree) include(name string) {
	if t.seen[path.Clean(name)] {
		return
	}
	if len(t.seen) >= maxNginxFiles {
		t.files.r.failed(fmt.Errorf("more than %d files are included", maxNginxFiles))
		return
	}
	t.seen[path.Clean(name)] = true
	text, err := t.files.copy(name, redact.Nginx)
	if errors.Is(err, fs.ErrPermission) {
		t.refusal = err
	}
	if t.files.r.failed(err) {
		return
	}
	directives, _ := nginxconf.Scan(text)
	for _, directive := range directives {
		t.followServers(directive)
		if len(directive.Words) < 2 || directive.End != ';' {
			continue
		}
		switch argument := directive.Words[1].Text; directive.Words[0].Text {
		case "include":
			names := []string{under(t.folder, argument)}
			if hostfs.IsPattern(argument) {
				names, err = t.files.Glob(names[0])
				t.files.r.failed(err)
			}
			for _, name := range names {
				if !hostfs.IsPattern(argument) || t.exists(name) {
					t.include(name)
				}
			}
		case "error_log":
			if argument != "stderr" && !strings.HasPrefix(argument, "syslog:") && !strings.HasPrefix(argument, "memory:") {
				t.logs = append(t.logs, under(t.prefix, argument))
			}
		}
	}
}

// followServers notes what is needed to reach a stub_status location.
func (t *nginxTree) followServers(directive nginxconf.Directive) {
	var words []string
	for _, word := range directive.Words {
		words = append(words, word.Text)
	}
	inServer := len(t.blocks) >= 2 && t.blocks[0][0] == "http" && t.blocks[1][0] == "server"
	switch {
	case directive.End == '}':
		t.blocks = t.blocks[:max(len(t.blocks)-1, 0)]
	case directive.End == '{':
		if t.blocks = append(t.blocks, append(words, "")[:max(len(words), 1)]); len(t.blocks) == 2 && t.blocks[1][0] == "server" {
			t.servers = append(t.servers, &nginxServer{})
		}
	case inServer && len(words) > 0:
		server, block := t.servers[len(t.servers)-1], t.blocks[len(t.blocks)-1]
		switch last := block[len(block)-1]; {
		case words[0] == "listen" && len(words) > 1:
			server.listens = append(server.listens, words[1:])
		case words[0] == "server_name" && len(words) > 1 && server.name == "" && plainHostName().MatchString(words[1]) && words[1] != "_":
			server.name = words[1]
		case words[0] == "stub_status" && block[0] == "server":
			server.statusPath = "/"
		case words[0] == "stub_status" && block[0] == "location" && !strings.HasPrefix(block[min(1, len(block)-1)], "~"):
			if last = strings.TrimPrefix(last, "="); path.IsAbs(last) {
				server.statusPath = last
			}
		}
	}
}

// exists is for patterns such as sites/*/nginx.conf, where a folder need not have the file.
func (t *nginxTree) exists(name string) bool {
	file, err := t.files.Open(name)
	if err == nil {
		file.Close()
	}
	return !isMissing(err)
}
