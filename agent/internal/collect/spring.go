package collect

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/hostfs"
	"tunediff/agent/internal/lazy"
	"tunediff/agent/internal/redact"
	"tunediff/agent/internal/springconf"
)

var (
	jarVersion  = lazy.Regexp(`(?:[-_]v?\d+\.\d.*|-\d+(?:-SNAPSHOT)?)?\.[jw]ar$`)
	javaRelease = lazy.Regexp(`(?m)^JAVA_VERSION="([\w.+-]+)"`)
)

// springBoot records each running Spring Boot application: its versions, its files and what it logs during the capture.
func springBoot(host survey, actuators *statusSources) collector {
	var logs []*errorLogs
	return collector{
		name: "spring-boot",
		start: func(r *recorder) {
			jvms := slices.DeleteFunc(slices.Clone(host.processes), func(p process) bool { return !p.isJava() })
			for _, jvm := range host.inNamingOrder(jvms) {
				log, err := recordSpringBoot(r, host, jvm, actuators)
				if err != nil && jvm.isAlive() {
					r.failed(fmt.Errorf("JVM %d: %w", jvm.pid, err))
				} else if log != nil {
					logs = append(logs, log)
				}
			}
			if len(logs) == 0 {
				r.failed(absent("no Spring Boot application is running"))
			}
		},
		finish: func(r *recorder) {
			for _, log := range logs {
				log.record(r)
			}
		},
	}
}

// recordSpringBoot returns nil for a JVM that is not Spring Boot's.
func recordSpringBoot(r *recorder, host survey, jvm process, actuators *statusSources) (*errorLogs, error) {
	program, err := jvm.program()
	if err != nil || path.Base(program) != "java" {
		return nil, err
	}
	cwd, cwdErr := jvm.fs.Readlink(jvm.path("cwd"))
	arguments, argumentsErr := jvm.list("cmdline")
	variables, variablesErr := jvm.environment()
	files, filesErr := jvm.files(r)
	if err := cmp.Or(cwdErr, argumentsErr, variablesErr, filesErr); err != nil {
		return nil, err
	}
	command := springconf.FromCommand(arguments, variables)
	app := springApp{files: files, cwd: cwd, names: []string{"application"}}
	if names := command.List("spring.config.name"); len(names) > 0 {
		app.names = names
	}
	if err := app.readClasspath(arguments); err != nil || app.bootVersion == "" {
		return nil, err
	}
	locations := "./,./config/,./config/*/," + command.Get("spring.config.location") + "," + command.Get("spring.config.additional-location")
	for _, location := range strings.FieldsFunc(locations, func(c rune) bool { return c == ',' || c == ';' }) {
		if name, ok := fileLocation(location); ok {
			app.copyLocation(under(cwd, name))
		}
	}
	properties := springconf.Resolve(app.texts, command)
	own := app.config // Imported files are in the bundle, but only an import brings them into force.
	for _, location := range properties.List("spring.config.import") {
		if name, ok := fileLocation(location); ok {
			app.copyLocation(under(cwd, name))
			properties = springconf.Resolve(app.texts, command)
		}
	}
	if name, ok := fileLocation(cmp.Or(properties.Get("logging.config"), command.Get("logback.configurationFile"))); ok && path.Ext(name) == ".xml" {
		app.copyLogback(under(cwd, name))
	}
	folder := addService(r, bundle.Service{Name: app.name, Kind: "spring-boot", PID: jvm.pid, PIDs: []int{jvm.pid},
		Root: files.root, Cwd: cwd, Config: own, Logging: app.logging}, host.lowestPort(jvm))
	versions := "spring-boot = " + app.bootVersion + "\n"
	if java := javaVersion(files.Tree, program); java != "" {
		versions += "java = " + java + "\n"
	}
	r.frame(folder+"version", []byte(versions))
	if len(app.libraries) > 0 {
		r.frame(folder+"libraries", []byte(asLines(app.libraries)))
	}
	actuators.add(actuatorSource(host, jvm, folder, app, properties))
	return watchErrorLogs(r, files.Tree, javaLog, folder+"log", javaLogFiles(jvm)), nil
}

// fileLocation fails for classpath:, which is read with the jar, and for schemes that are not files.
func fileLocation(location string) (string, bool) {
	name := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(location), "optional:"), "file:")
	return name, name != "" && !strings.Contains(name, ":")
}

// javaLogFiles returns where the JVM's output goes, and the logs that it opened as it started.
func javaLogFiles(jvm process) (names []string) {
	const startupDescriptors = 256
	descriptors, _ := jvm.fs.Names(jvm.path("fd"), startupDescriptors)
	for _, fd := range descriptors {
		target, _ := jvm.fs.Readlink(jvm.path("fd/" + fd))
		isLog := path.Ext(target) == ".log" && !strings.Contains(path.Base(target), "access") && !strings.Contains(path.Base(target), "audit")
		if path.IsAbs(target) && (fd == "1" || fd == "2" || isLog) {
			names = append(names, target)
		}
	}
	return names
}

// springApp gathers what is known of one JVM.
type springApp struct {
	files       configFiles
	cwd         string
	names       []string // of config files: "application", unless spring.config.name says otherwise
	name        string
	bootVersion string
	config      []string
	texts       []springconf.File // of those files, with their secrets
	logging     []string
	libraries   []string
}

func (a *springApp) uses(library string) bool {
	return slices.ContainsFunc(a.libraries, func(name string) bool { return strings.HasPrefix(name, library) })
}

func (a *springApp) copyLogback(name string) {
	if _, err := a.files.copy(name, redact.XML); !isMissing(err) && !a.files.r.failed(err) && !slices.Contains(a.logging, path.Clean(name)) {
		a.logging = append(a.logging, path.Clean(name))
	}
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
		if text, err := a.files.copy(name, kind); !errors.Is(err, fs.ErrNotExist) && !a.files.r.failed(err) {
			a.config, a.texts = append(a.config, path.Clean(name)), append(a.texts, springconf.File{Path: name, Text: text})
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
		if match := javaRelease().FindStringSubmatch(readSmall(tree, path.Join(program, place))); match != nil {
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
