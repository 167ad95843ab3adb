package collect

import (
	"archive/zip"
	"cmp"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"tunediff/agent/internal/hostfs"
)

var (
	bootManifest = regexp.MustCompile(`(?m)^Spring-Boot-Version: *(\d[\w.-]*)`)
	bootLibrary  = regexp.MustCompile(`(?:^|[/ ])spring-boot-(\d[\w.-]*)\.jar(?:\s|$)`)
	mainClass    = regexp.MustCompile(`^(?:[a-z_]\w*\.)+([A-Z]\w*)$`)
	startClass   = regexp.MustCompile(`(?m)^Start-Class: *(?:\w+\.)*(\w+)`)
	// Where Spring Boot looks inside a jar, a war, or a jar without the Boot layout.
	packagedFolders = []string{"BOOT-INF/classes/", "BOOT-INF/classes/config/", "WEB-INF/classes/", "WEB-INF/classes/config/", "", "config/"}
)

// readClasspath finds Spring Boot's version and, if there is one, the packaged config files.
func (a *springApp) readClasspath(command javaCommand) error {
	if jar := command.after("-jar"); jar != "" {
		a.name = jarVersion.ReplaceAllString(path.Base(jar), "")
		return a.readJar(under(a.cwd, jar))
	}
	// An unpacked jar, or the classes and libraries that Jib and IDEs lay out.
	if at := slices.IndexFunc(command.arguments, mainClass.MatchString); at >= 0 {
		a.name = mainClass.FindStringSubmatch(command.arguments[at])[1]
	}
	var folders []string
	entries := strings.Split(cmp.Or(command.after("-cp", "-classpath", "--class-path"), "."), ":")
	for _, entry := range entries {
		names, _ := a.files.Glob(under(a.cwd, entry))
		for _, name := range names {
			a.bootVersion = cmp.Or(a.bootVersion, firstGroup(bootLibrary, name))
			if path.Ext(name) == ".jar" || hostfs.IsPattern(entry) {
				continue
			}
			manifest := readSmall(a.files.Tree, name+"/META-INF/MANIFEST.MF")
			a.bootVersion = cmp.Or(a.bootVersion, firstGroup(bootManifest, manifest))
			a.name = cmp.Or(firstGroup(startClass, manifest), a.name)
			folders = append(folders, name)
		}
	}
	if len(entries) == 1 && path.Ext(entries[0]) == ".jar" { // java -cp app.jar …PropertiesLauncher
		a.name = jarVersion.ReplaceAllString(path.Base(entries[0]), "")
		return a.readJar(under(a.cwd, entries[0]))
	}
	if a.bootVersion == "" {
		return nil
	}
	for _, folder := range folders {
		for _, inner := range packagedFolders {
			a.copyLocation(folder + "/" + inner)
		}
	}
	return nil
}

func (a *springApp) readJar(name string) error {
	file, err := a.files.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	jar, err := zip.NewReader(&rationedReader{file, maxJarRead}, info.Size())
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, member := range jar.File {
		if member.Name == "META-INF/MANIFEST.MF" {
			text, _ := readZipped(member)
			manifest := strings.NewReplacer("\r\n ", "", "\n ", "").Replace(string(text))
			a.bootVersion = cmp.Or(firstGroup(bootManifest, manifest), firstGroup(bootLibrary, manifest), a.bootVersion)
		} else if a.bootVersion == "" && strings.Contains(member.Name, "spring-boot-") {
			a.bootVersion = firstGroup(bootLibrary, member.Name)
		}
	}
	owner, err := describeFile(name, file)
	if a.bootVersion == "" || err != nil {
		return err
	}
	for _, member := range jar.File {
		folder, base := path.Split(member.Name)
		if !slices.Contains(packagedFolders, folder) {
			continue
		}
		if kind, ok := springConfigKind(base, a.names); ok {
			entry := owner
			entry.Path, entry.RealPath = path.Clean(name)+"!/"+member.Name, owner.RealPath+"!/"+member.Name
			if text, err := readZipped(member); !a.files.r.failed(err) && !a.files.r.failed(a.files.store(entry, kind, text)) {
				a.config = append(a.config, entry.Path)
			}
		}
	}
	return nil
}

// A jar's index is held in memory, and any user can run a jar.
const maxJarRead = 16 << 20

// rationedReader fails once it has read a number of bytes.
type rationedReader struct {
	file io.ReaderAt
	left int
}

func (r *rationedReader) ReadAt(buffer []byte, offset int64) (int, error) {
	if r.left -= len(buffer); r.left < 0 {
		return 0, hostfs.ErrTooLarge
	}
	return r.file.ReadAt(buffer, offset)
}

func readZipped(member *zip.File) ([]byte, error) {
	reader, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return hostfs.ReadAll(reader, member.Name, maxConfigSize)
}

func firstGroup(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
