package collect

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/lazy"
	"tunediff/agent/internal/redact"
)

const maxDatabaseFiles = 100

// databaseSyntax is how one kind of server names further files. The
// pattern's groups are "dir" for a whole folder, and the path.
type databaseSyntax struct {
	kind     redact.Kind
	include  *regexp.Regexp
	inFolder string
}

var (
	mysqlSyntax    = databaseSyntax{redact.Properties, regexp.MustCompile(`(?m)^[ \t]*!include(dir)?[ \t]+(\S+)`), "/*.cnf"}
	postgresSyntax = databaseSyntax{redact.Properties, regexp.MustCompile(`(?m)^[ \t]*include(?:_(dir)|_if_exists)?[ \t=]+'([^'\n]+)'`), "/*.conf"}
	redisSyntax    = databaseSyntax{redact.Redis, regexp.MustCompile(`(?m)^[ \t]*include()[ \t]+"?([^\s"]+)`), ""}

	// A server's arguments are kept only if they set one of these.
	databaseOption = lazy.Regexp(`^(?:--|-c)?(?:max[-_](?:user[-_])?connections|back[-_]log|open[-_]files[-_]limit|port|` +
		`superuser_reserved_connections|(?:no-)?defaults(?:-extra)?(?:-file)?|config[-_]file)(?:=|$)`)
)

// copyDatabaseFiles copies a server's config files, and returns their paths in the order that it reads them.
func copyDatabaseFiles(files configFiles, service bundle.Service, server process) []string {
	arguments, _ := server.list("cmdline")
	option := func(names ...string) string {
		for _, argument := range arguments {
			if name, value, ok := strings.Cut(strings.TrimLeft(argument, "-"), "="); ok && slices.Contains(names, name) {
				return under(service.Cwd, value)
			}
		}
		return ""
	}
	tree := databaseTree{files: files}
	switch service.Kind {
	case "postgresql": // It works in its data folder.
		tree.syntax = postgresSyntax
		tree.copy(cmp.Or(option("config_file", "config-file", "cconfig_file"), service.Cwd+"/postgresql.conf"))
		tree.copy(service.Cwd + "/postgresql.auto.conf")
	case "redis":
		tree.syntax = redisSyntax
		tree.copy(redisConfigFile(files, server, arguments))
	default:
		tree.syntax = mysqlSyntax
		if only := option("defaults-file"); only != "" {
			tree.copy(only)
		} else if !slices.Contains(arguments, "--no-defaults") {
			tree.copy("/etc/my.cnf")
			tree.copy("/etc/mysql/my.cnf")
			tree.copy(option("defaults-extra-file"))
		}
	}
	return tree.copied
}

var execStartConf = lazy.Regexp(`(?m)^ExecStart=\S*-server +(/\S+\.conf)\b`)

// redisConfigFile also asks the systemd unit, because Redis overwrites its command line.
func redisConfigFile(files configFiles, server process, arguments []string) string {
	for _, word := range strings.Fields(strings.Join(arguments, " ")) {
		if path.IsAbs(word) && path.Ext(word) == ".conf" {
			return word
		}
	}
	unit, _ := server.placement()
	for _, folder := range unitFolders {
		if text := readSmall(files.Tree, folder+"/"+unit); unit != "" && text != "" {
			return firstGroup(execStartConf(), text)
		}
	}
	return ""
}

type databaseTree struct {
	files  configFiles
	syntax databaseSyntax
	copied []string
}

func (t *databaseTree) copy(pattern string) {
	if !path.IsAbs(pattern) {
		return
	}
	names, err := t.files.Glob(pattern)
	t.files.r.failed(err)
	for _, name := range names {
		if slices.Contains(t.copied, path.Clean(name)) || len(t.copied) >= maxDatabaseFiles {
			continue
		}
		text, err := t.files.copy(name, t.syntax.kind)
		if isMissing(err) || t.files.r.failed(err) {
			continue
		}
		t.copied = append(t.copied, path.Clean(name))
		for line := range strings.Lines(text) {
			if !strings.Contains(line, "include") {
				continue
			}
			if match := t.syntax.include.FindStringSubmatch(line); match != nil && match[1] != "" {
				t.copy(under(path.Dir(name), strings.TrimSuffix(match[2], "/")) + t.syntax.inFolder)
			} else if match != nil {
				t.copy(under(path.Dir(name), match[2]))
			}
		}
	}
}

// databaseArguments keeps the program, and the options that set its limits.
func databaseArguments(arguments []string) []string {
	program, _, _ := strings.Cut(arguments[0], " ")
	kept := []string{program}
	for i, argument := range arguments[1:] {
		if databaseOption().MatchString(argument) {
			if arguments[i] == "-c" {
				kept = append(kept, "-c")
			}
			kept = append(kept, argument)
		}
	}
	return kept
}
