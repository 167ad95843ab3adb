package allowlist

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"tunediff/agent/internal/config"
	"tunediff/agent/internal/lazy"
)

const (
	sysctlConf  = "/etc/sysctl.conf"
	sysctlDir   = "/etc/sysctl.d"
	modulesFile = "/etc/modules-load.d/tunediff.conf"
	unitsDir    = "/etc/systemd/system/"
)

var (
	plainPath       = lazy.Regexp(`^(?:/[\pL\pN_ .,:=@+~%-]+)+$`)
	applicationFile = lazy.Regexp(`^(?:config/)?application(?:-[\w.-]+)?\.(?:properties|ya?ml)$`)
	// A new drop-in of any other name could mask a package's file.
	ownDropIns = []string{"99-tunediff.conf", "zz-tunediff.conf"}
)

func isProperties(name string) bool { return path.Ext(name) == ".properties" }

// place finds which program reads a file, and refuses every path that none of the operator's does.
// It comes before the file is read, so a plan learns nothing of other files.
func (c *checker) place(file *File) error {
	name := file.Path
	if !plainPath().MatchString(name) || path.Clean(name) != name {
		return errors.New("not a plain absolute path")
	}
	isOwn := slices.Contains(ownDropIns, path.Base(name))
	mayCreate := false
	switch {
	case name == sysctlConf || matchesAny([]string{sysctlDir + "/[^.]*.conf"}, name):
		file.format, mayCreate = Sysctl, isOwn
	case name == modulesFile:
		file.format, mayCreate = modules, true
	}
	for _, service := range c.policy.Services {
		var format Format
		inFolder, isInside := c.below(service, name)
		isNamed := matchesAny(service.Files, name)
		switch unit := unitsDir + service.Unit; {
		case service.Unit != "" && (name == unit || matchesAny([]string{unit + ".d/[^.]*.conf"}, name)):
			format, mayCreate = Systemd, isOwn
		case service.Kind == config.SpringBoot && isInside && applicationFile().MatchString(inFolder):
			format, mayCreate = Spring, inFolder == "config/application.properties"
		case service.Kind == config.SpringBoot && isNamed && slices.Contains([]string{".properties", ".yml", ".yaml"}, path.Ext(name)):
			format = Spring
		case service.Kind == config.Nginx && (isInside || isNamed):
			tree, err := c.treeOf(service)
			if err != nil {
				return err
			}
			if _, isIncluded := tree.comments[name]; isIncluded {
				format = Nginx
			}
		}
		if format != "" && file.format != "" && format != file.format {
			return errors.New("two kinds of program read it")
		}
		if format != "" {
			file.format, file.services = format, append(file.services, service)
		}
	}
	if file.format == "" {
		return errors.New("not a file that this host lets a plan change. See apply.services in the agent's config")
	}
	if file.IsNew && !mayCreate {
		return errors.New("a plan may not create this file")
	}
	if real, err := c.host.RealFolder(path.Dir(name)); !errors.Is(err, fs.ErrNotExist) && real != path.Dir(name) {
		return cmp.Or(err, errors.New("the path leads through a symbolic link"))
	}
	return nil
}

// below returns a path relative to a service's folder, if it is in there.
func (c *checker) below(service config.Service, name string) (string, bool) {
	folder := service.Folder
	if folder == "" && service.Kind == config.Nginx {
		folder = path.Dir(service.MainFile())
	}
	if folder == "" {
		return "", false
	}
	real, err := c.host.RealFolder(folder)
	rest, isInside := strings.CutPrefix(name, real+"/")
	return rest, isInside && err == nil
}

func (c *checker) treeOf(service config.Service) (nginxTree, error) {
	if tree, isKnown := c.trees[service.Name]; isKnown {
		return tree, nil
	}
	tree, err := loadNginx(view{checker: c, isRedacted: true}, service.MainFile(), nil)
	if c.trees == nil {
		c.trees = map[string]nginxTree{}
	}
	c.trees[service.Name] = tree
	return tree, err
}
