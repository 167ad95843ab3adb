package allowlist

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"tunediff/agent/internal/lazy"
)

const (
	maxYAMLNodes = 200_000 // Aliases can multiply without bound.
	maxYAMLTrail = 8 << 10
)

var (
	propertyLine = lazy.Regexp(`(?s)^([\w.-]+)(?:[ \t]*[=:][ \t]*|[ \t]+|$)(.*)$`)
	plainKey     = lazy.Regexp(`^[\w.-]+$`)
	placeholder  = lazy.Regexp(`^\$\{([\w.-]+):([^${}]*)\}$`)
	relaxing     = strings.NewReplacer("-", "", "_", "")
)

// springName is the allowlisted property that a key binds to, or "".
func springName(key string) string {
	if relaxed := relaxing.Replace(strings.ToLower(key)); plainKey().MatchString(key) {
		for name := range allowed().Settings[Spring] {
			if relaxing.Replace(name) == relaxed {
				return name
			}
		}
	}
	return ""
}

func compareSpring(v view) (settings []Setting, err error) {
	for _, file := range v.filesOf(Spring) {
		edits, err := springEdits(v, file)
		if err != nil {
			return nil, inFile(file, err)
		}
		for _, e := range edits {
			value, err := springValue(e)
			if err != nil {
				return nil, inFile(file, err)
			}
			for _, service := range file.services {
				settings = append(settings, Setting{Format: Spring, Name: e.name, Service: service.Name, Value: value})
			}
		}
	}
	return settings, nil
}

func springEdits(v view, file File) ([]edit, error) {
	if isProperties(file.Path) {
		return parsedEdits(v, file, parseProperties)
	}
	edits, err := parsedEdits(v, file, parseYAML)
	if err != nil {
		return nil, err
	}
	old, new := v.both(file)
	if !slices.Equal(tagsIn(old), tagsIn(new)) {
		return nil, errors.New("the diff changes a YAML tag")
	}
	return edits, requireSameComments(old, new, "#")
}

var tagMark = lazy.Regexp(`!\S*`)

// tagsIn finds whatever may be a tag. Our parser drops a bare `!`, but to SnakeYAML `! "on"` is true and `! "010"` is 8.
func tagsIn(text string) (tags []string) {
	for line := range strings.Lines(text) {
		code, _, _ := strings.Cut(line, "#") // The rest is compared as a comment.
		tags = append(tags, tagMark().FindAllString(code, -1)...)
	}
	return tags
}

// springValue checks an edit. A placeholder that is there already may get another default; none may be added.
func springValue(e edit) (value string, err error) {
	if e.isRemoval() {
		if !isObsolete(Spring, e.name) || len(e.new) > 0 {
			return "", fmt.Errorf("the diff removes %s", e.name)
		}
		return "", nil
	}
	for _, value = range append(e.added(), last(e.new)) {
		now, was := placeholder().FindStringSubmatch(value), placeholder().FindStringSubmatch(last(e.old))
		if now != nil && was != nil && now[1] == was[1] {
			value = now[2]
		}
		if err := checkValue(Spring, e.name, value); err != nil {
			return "", err
		}
	}
	return value, nil
}

// parseProperties follows Spring Boot's own loader. Comments are entries, since #--- starts a document.
func parseProperties(text string) (entries []entry, err error) {
	lines, err := unixLines(text)
	document := 0
	for i := 0; i < len(lines); i++ {
		first, body := i, strings.TrimLeft(strings.TrimPrefix(lines[i], bom), " \t\f")
		if body == "" {
			continue
		}
		if body[0] == '#' || body[0] == '!' {
			if strings.HasPrefix(body[1:], "---") {
				document++
			}
			// Behind a byte order mark it is no comment to Boot, so it can be continued.
			if !strings.HasPrefix(lines[i], bom) {
				entries = append(entries, entry{value: lines[i], label: "a comment", line: i + 1})
				continue
			}
		}
		for i+1 < len(lines) && isContinued(lines[i]) {
			i++
		}
		whole := strings.Join(lines[first:i+1], "\n")
		e := entry{value: whole, label: "a property", line: first + 1, scope: strconv.Itoa(document)}
		if match := propertyLine().FindStringSubmatch(strings.TrimLeft(whole, " \t\f")); match != nil {
			e.label = match[1]
			if e.name = springName(match[1]); e.name != "" {
				e.value = strings.TrimRight(match[2], " \t")
			}
		}
		entries = append(entries, e)
	}
	return entries, err
}

// yamlReader lists a file's leaves with aliases expanded, so an edit of an anchor shows wherever it lands.
type yamlReader struct {
	entries         []entry
	document, nodes int
}

func parseYAML(text string) ([]entry, error) {
	var r yamlReader
	text = strings.ToValidUTF8(text, "\uf8ff") // as in a comment in Latin-1, which no diff can carry
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; r.document++ {
		var document yaml.Node
		if err := decoder.Decode(&document); err == io.EOF {
			return r.entries, nil
		} else if err != nil {
			return nil, fmt.Errorf("it is not valid YAML: %w", err)
		}
		if r.document > 0 {
			r.entries = append(r.entries, entry{value: "---", label: "a document", line: document.Line})
		}
		if root := document.Content[0]; root.Tag != "!!null" || root.Value != "" || root.Style != 0 {
			if err := r.walk(root, nil, ""); err != nil {
				return nil, err
			}
		}
	}
}

// spelling is all of a node but its children. Quotes count: SnakeYAML reads a bare `on` as true.
func spelling(node *yaml.Node) string {
	return fmt.Sprintf("%d %d %q %q %q;", node.Kind, node.Style, node.Tag, node.Anchor, node.Value)
}

// walk takes the keys that lead to a node, and their spelling.
func (r *yamlReader) walk(node *yaml.Node, keys []string, trail string) error {
	if r.nodes++; r.nodes > maxYAMLNodes || len(trail) > maxYAMLTrail {
		return errors.New("its YAML is too large or too deep")
	}
	key := strings.Join(keys, ".")
	fixed := entry{value: trail + spelling(node), label: key, line: node.Line}
	if node.Kind == yaml.ScalarNode {
		isPlain := node.Style&yaml.TaggedStyle == 0 || node.Tag == "!!str" || node.Tag == "!!int"
		if name := springName(key); name != "" && isPlain {
			fixed = entry{name: name, scope: strconv.Itoa(r.document), value: node.Value}
		}
		r.entries = append(r.entries, fixed)
		return nil
	}
	// A plain mapping is only the way to its leaves, so one may be added along with a leaf.
	if node.Kind != yaml.MappingNode || len(node.Content) == 0 || node.Style&yaml.TaggedStyle != 0 || node.Anchor != "" {
		r.entries = append(r.entries, fixed)
	}
	switch node.Kind {
	case yaml.AliasNode:
		return r.walk(node.Alias, keys, fixed.value)
	case yaml.SequenceNode:
		keys = append(slices.Clip(keys), "[]")
		for i, item := range node.Content {
			if err := r.walk(item, keys, fmt.Sprintf("%s[%d]", trail, i)); err != nil {
				return err
			}
		}
	case yaml.MappingNode:
		return r.walkMapping(node, keys, trail)
	}
	return nil
}

func (r *yamlReader) walkMapping(node *yaml.Node, keys []string, trail string) error {
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, below := pair[0], keys
		switch {
		case key.Kind != yaml.ScalarNode || key.Style&yaml.TaggedStyle != 0 || key.Anchor != "":
			return fmt.Errorf("the key on line %d is not plain text", key.Line)
		case key.Tag == "!!merge":
			// It adds no part to a name.
			r.entries = append(r.entries, entry{value: trail + "<<", label: "a merge key", line: key.Line})
		case seen[key.Value]:
			return fmt.Errorf("the key on line %d is there twice, which stops Spring Boot from starting", key.Line)
		default:
			seen[key.Value], below = true, append(slices.Clip(keys), key.Value)
		}
		if err := r.walk(pair[1], below, trail+spelling(key)); err != nil {
			return err
		}
	}
	return nil
}
