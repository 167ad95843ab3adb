package collect

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/hostfs"
	"tunediff/agent/internal/redact"
)

var (
	jarVersion  = regexp.MustCompile(`(?:[-_]v?\d+\.\d.*|-\d+(?:-SNAPSHOT)?)?\.[jw]ar$`)
	javaRelease = regexp.MustCompile(`(?m)^JAVA_VERSION="([\w.+-]+)"`)
)

// springBoot records each running Spring Boot application: its versions and its application* files.
func springBoot(host survey) collector {
	return collector{name: "spring-boot", start: func(r *recorder) {
		found := false
		jvms := slices.DeleteFunc(slices.Clone(host.processes), func(p process) bool { return !p.isJava() })
		for _, jvm := range host.inNamingOrder(jvms) {
			isBoot, err := recordSpringBoot(r, host, jvm)
			if _, alive := jvm.again(); err != nil && alive {
				isBoot = r.failed(fmt.Errorf("JVM %d: %w", jvm.pid, err))
			}
			found = found || isBoot
		}
		if !found {
			r.failed(absent("no Spring Boot application is running"))
		}
	}}
}

func recordSpringBoot(r *recorder, host survey, jvm process) (bool, error) {
	program, err := jvm.program()
	if err != nil || path.Base(program) != "java" {
		return false, err
	}
	cwd, cwdErr := jvm.fs.Readlink(jvm.path("cwd"))
	arguments, argumentsErr := jvm.list("cmdline")
	variables, variablesErr := jvm.environment()
	files, filesErr := jvm.files(r)
	if err := cmp.Or(cwdErr, argumentsErr, variablesErr, filesErr); err != nil {
		return false, err
	}
	command := javaCommand{arguments, variables}
	app := springApp{files: files, cwd: cwd, names: []string{"application"}}
	if names := command.property("spring.config.name"); names != "" {
		app.names = strings.Split(strings.ReplaceAll(names, " ", ""), ",")
	}
	if err := app.readClasspath(command); err != nil || app.bootVersion == "" {
		return false, err
	}
	locations := "./,./config/,./config/*/," + command.property("spring.config.location") + "," +
		command.property("spring.config.additional-location")
	for _, location := range strings.FieldsFunc(locations, func(c rune) bool { return c == ',' || c == ';' }) {
		location = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(location), "optional:"), "file:")
		if !strings.Contains(location, ":") { // classpath: is read above, and other schemes are not files.
			app.copyLocation(under(cwd, location))
		}
	}
	folder := addService(r, bundle.Service{Name: app.name, Kind: "spring-boot", PID: jvm.pid, PIDs: []int{jvm.pid},
		Root: files.root, Cwd: cwd, Config: app.config}, host.lowestPort(jvm))
	versions := "spring-boot = " + app.bootVersion + "\n"
	if java := javaVersion(files.Tree, program); java != "" {
		versions += "java = " + java + "\n"
	}
	r.frame(folder+"version", []byte(versions))
	return true, nil
}

// springApp gathers what is known of one JVM.
type springApp struct {
	files       configFiles
	cwd         string
	names       []string // of config files: "application", unless spring.config.name says otherwise
	name        string
	bootVersion string
	config      []string
}

// copyLocation copies a folder's config files, or one file and its profile variants.
func (a *springApp) copyLocation(location string) {
	folder, file := path.Split(location)
	names := a.names
	if file != "" {
		names = []string{strings.TrimSuffix(file, path.Ext(file))}
	}
	found, err := a.files.Glob(folder + "*")
	a.files.r.failed(err)
	for _, name := range found {
		kind, ok := springConfigKind(path.Base(name), names)
		if !ok || slices.Contains(a.config, path.Clean(name)) {
			continue
		}
		if _, err := a.files.copy(name, kind); !errors.Is(err, fs.ErrNotExist) && !a.files.r.failed(err) {
			a.config = append(a.config, path.Clean(name))
		}
	}
}

func springConfigKind(file string, names []string) (redact.Kind, bool) {
	kind, known := map[string]redact.Kind{".properties": redact.Properties, ".yml": redact.YAML, ".yaml": redact.YAML}[path.Ext(file)]
	stem := strings.TrimSuffix(file, path.Ext(file))
	return kind, known && slices.ContainsFunc(names, func(name string) bool { return stem == name || strings.HasPrefix(stem, name+"-") })
}

// javaVersion reads the JDK's release file, which Java 8 keeps one folder higher.
func javaVersion(tree *hostfs.Tree, program string) string {
	for _, place := range []string{"../../release", "../../../release"} {
		if match := javaRelease.FindStringSubmatch(readSmall(tree, path.Join(program, place))); match != nil {
			return match[1]
		}
	}
	return ""
}

// readSmall returns a file's text, or "" if it cannot be read.
func readSmall(tree *hostfs.Tree, name string) string {
	file, err := tree.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := hostfs.ReadAll(file, name, maxConfigSize)
	return string(text)
}

// javaCommand is a JVM's arguments and allowlisted variables.
type javaCommand struct{ arguments, variables []string }

// after returns the argument that follows any of the flags.
func (c javaCommand) after(flags ...string) string {
	at := slices.IndexFunc(c.arguments, func(argument string) bool { return slices.Contains(flags, argument) })
	if at < 0 || at+1 == len(c.arguments) {
		return ""
	}
	return c.arguments[at+1]
}

// property returns a Spring property from the strongest of arguments, system properties and variables.
func (c javaCommand) property(name string) (value string) {
	words := slices.Clone(c.arguments)
	for _, variable := range c.variables {
		if key, options, _ := strings.Cut(variable, "="); strings.HasSuffix(key, "_OPTIONS") {
			words = append(strings.Fields(options), words...)
		}
	}
	words = append(words, c.variables...)
	variable := strings.ToUpper(strings.ReplaceAll(name, ".", "_"))
	for _, prefix := range []string{strings.ReplaceAll(variable, "-", "_"), strings.ReplaceAll(variable, "-", ""), "-D" + name, "--" + name} {
		for _, word := range words {
			if rest, ok := strings.CutPrefix(word, prefix+"="); ok {
				value = rest
			}
		}
	}
	return value
}
