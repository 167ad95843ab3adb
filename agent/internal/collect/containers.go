package collect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/hostfs"
	"tunediff/agent/internal/redact"
)

// containers names the notable processes' Docker containers and copies their Compose files.
// It reads Docker's state on disk, and never talks to the daemon.
func containers(host survey) collector {
	return collector{name: "containers", start: func(r *recorder) {
		files, err := hostFiles(r, host.fs)
		if r.failed(err) {
			return
		}
		var daemon struct {
			DataRoot string `json:"data-root"`
		}
		_ = json.Unmarshal([]byte(readSmall(files.Tree, "/etc/docker/daemon.json")), &daemon)
		folder := cmp.Or(daemon.DataRoot, "/var/lib/docker") + "/containers/"
		r.failed(absent("no notable process runs in a Docker container"))
		seen := map[string]bool{"": true}
		for _, p := range host.notable {
			if _, id := p.placement(); !seen[id] {
				seen[id] = true
				states, err := files.Glob(folder + id + "*/config.v2.json")
				if r.failed(err); len(states) == 1 {
					recordContainer(files, id, states[0])
				}
			}
		}
	}}
}

func recordContainer(files configFiles, id, stateFile string) {
	var state struct {
		Name   string
		Config struct{ Labels map[string]string }
	}
	if json.Unmarshal([]byte(readSmall(files.Tree, stateFile)), &state) != nil {
		files.r.failed(fmt.Errorf("cannot read %s", stateFile))
		return
	}
	label := func(name string) string { return state.Config.Labels["com.docker.compose."+name] }
	entry := bundle.Container{ID: id, Name: strings.TrimPrefix(state.Name, "/"),
		ComposeProject: label("project"), ComposeService: label("service"), ComposeFiles: []string{}}
	for name := range strings.SplitSeq(label("project.config_files"), ",") {
		if name = under(label("project.working_dir"), name); isComposeFile(files.Tree, name, entry.ComposeService) {
			entry.ComposeFiles = append(entry.ComposeFiles, files.copyMatches(name, redact.YAML)...)
		}
	}
	files.r.add(0, func(b *bundle.Bundle) { b.Manifest.Containers = append(b.Manifest.Containers, entry) })
}

// isComposeFile checks a label's claim, because an image can carry any label and so name any file.
func isComposeFile(tree *hostfs.Tree, name, service string) bool {
	if extension := path.Ext(name); (extension != ".yml" && extension != ".yaml") || hostfs.IsPattern(name) || service == "" {
		return false
	}
	text := "\n" + strings.TrimPrefix(readSmall(tree, name), "\ufeff")
	return strings.Contains(text, "\nservices:") && strings.Contains(text, service)
}
