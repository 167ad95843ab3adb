package redact

import (
	"slices"
	"sort"
	"strings"

	"tunediff/agent/internal/lazy"
)

var (
	// The groups are the indentation, any list dashes, and the key.
	yamlLine = lazy.Regexp(`^([ \t]*)((?:-(?:[ \t]+|$))*)(?:("[^"]*"|'[^']*'|[^\s"'{#][^\s]*?)[ \t]*:(?:[ \t]+|$))?`)
	// Anchors and tags stay, because other lines may depend on them.
	yamlProperties = lazy.Regexp(`^(?:(?:&[\w-]+|!![a-z]+)(?:[ \t]+|$))*`)
	yamlBlock      = lazy.Regexp(`^[|>][-+0-9]*[ \t]*(?:#.*)?$`)
	yamlClosing    = lazy.Regexp(`^[ \t]*[\]}]`)
	yamlFlowPair   = lazy.Regexp(`[{,] *([\w.-]+): +(\w[^,{}\[\]"']*)`)
	yamlAlias      = lazy.Regexp(`^\*[\w-]+$`)
)

func inYAML(text string) []span {
	lines := linesOf(text)
	return append(inYAMLLines(lines, func(int) bool { return true }), inYAMLComments(lines)...)
}

// inYAMLComments finds an old secret that was commented out. With spaces for the marks, it reads as YAML again.
func inYAMLComments(lines []line) (spans []span) {
	bodies, opened := map[int]line{}, slices.Clone(lines)
	for i, whole := range lines {
		if strings.HasPrefix(strings.TrimLeft(whole.text, " \t"), "#") {
			body := strings.TrimLeft(whole.text, "# \t")
			bodies[i] = line{body, whole.end() - len(body)}
			opened[i].text = strings.Repeat(" ", len(whole.text)-len(body)) + body
		}
	}
	if len(bodies) == 0 {
		return nil
	}
	isComment := func(i int) bool { _, found := bodies[i]; return found }
	for _, secret := range inYAMLLines(opened, isComment) {
		i := sort.Search(len(lines), func(i int) bool { return lines[i].start > secret.start }) - 1
		if secret.start == bodies[i].start && strings.Contains(bodies[i].text, " ") {
			continue // A sentence, under a key with a secret's name.
		}
		for ; isComment(i) && bodies[i].start < secret.end; i++ {
			spans = append(spans, span{max(secret.start, bodies[i].start), min(secret.end, bodies[i].end())})
		}
	}
	return spans
}

// inYAMLLines reads the lines that are not wanted only to learn which keys the others are under.
func inYAMLLines(lines []line, isWanted func(int) bool) (spans []span) {
	type parent struct {
		indent int
		path   string
	}
	var parents []parent
	afterSecretName := false // as in "name: X-Api-Key", whose secret is the "value" that follows
	previousItem := ""
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		body := strings.TrimLeft(line.text, " \t")
		if strings.HasPrefix(body, "#") {
			spans = append(spans, inComment(line)...)
		}
		if body == "" || body[0] == '#' {
			continue
		}
		match := yamlLine().FindStringSubmatch(line.text)
		indent, key := len(match[1])+len(match[2]), match[3]
		for len(parents) > 0 && parents[len(parents)-1].indent >= indent {
			parents = parents[:len(parents)-1]
		}
		path := key
		if len(parents) > 0 {
			path = parents[len(parents)-1].path + "." + key
		}
		value := line.text[len(match[0]):]
		value = value[len(yamlProperties().FindString(value)):]
		if key == "" && isWanted(i) {
			spans = append(spans, afterFlag(previousItem, line, len(line.text)-len(value))...)
		}
		if previousItem = ""; key == "" {
			previousItem = strings.TrimSpace(value)
		}
		if value == "" || value[0] == '#' {
			if key != "" {
				parents = append(parents, parent{indent, path})
			}
			continue
		}
		if !isWanted(i) {
			continue
		}
		// In a list of variables, as in Compose, a value runs to the end of the line.
		if name := argument().FindString(value); key == "" && isSecretName(name) && !isHarmlessValue(value[len(name):]) {
			spans = append(spans, span{line.end() - len(value) + len(name), line.end()})
		}
		if value[0] == '[' || value[0] == '{' {
			spans = append(spans, shifted(inPairs(yamlFlowPair(), value), line.end()-len(value))...)
		} else if strings.Contains(value, "-D") { // JVM options
			spans = append(spans, shifted(inWords(value), line.end()-len(value))...)
		}
		isSecret := isSecretName(path) || (key == "value" && afterSecretName)
		afterSecretName = key == "name" && isSecretName(value)
		if !isSecret || isHarmlessValue(value) || yamlAlias().MatchString(value) {
			continue
		}
		if key == "" {
			indent = len(match[1])
		}
		// The value goes on through every line that is indented further.
		for i+1 < len(lines) && isInside(lines[i+1].text, indent) {
			i++
		}
		secret := span{line.end() - len(value), lines[i].end()}
		if yamlBlock().MatchString(value) {
			secret.start = line.end()
		} else if i+1 < len(lines) && yamlClosing().MatchString(lines[i+1].text) {
			secret.start++ // The closing bracket stays, so the opening one must.
		}
		spans = append(spans, secret)
	}
	return spans
}

func isInside(line string, indent int) bool {
	body := strings.TrimLeft(line, " \t")
	return body == "" || len(line)-len(body) > indent
}
