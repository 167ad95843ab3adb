package redact

import (
	"regexp"
	"strings"
)

var (
	// The groups are the indentation, any list dashes, and the key.
	yamlLine = regexp.MustCompile(`^([ \t]*)((?:-(?:[ \t]+|$))*)(?:("[^"]*"|'[^']*'|[^\s"'{#][^\s]*?)[ \t]*:(?:[ \t]+|$))?`)
	// Anchors and tags stay, because other lines may depend on them.
	yamlProperties = regexp.MustCompile(`^(?:(?:&[\w-]+|!![a-z]+)(?:[ \t]+|$))*`)
	yamlBlock      = regexp.MustCompile(`^[|>][-+0-9]*[ \t]*(?:#.*)?$`)
	yamlAlias      = regexp.MustCompile(`^\*[\w-]+$`)
)

func inYAML(text string) (spans []span) {
	type parent struct {
		indent int
		path   string
	}
	var parents []parent
	lines := linesOf(text)
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		body := strings.TrimLeft(line.text, " \t")
		if strings.HasPrefix(body, "#") {
			spans = append(spans, inComment(line)...)
		}
		if body == "" || body[0] == '#' {
			continue
		}
		match := yamlLine.FindStringSubmatch(line.text)
		indent, key := len(match[1])+len(match[2]), match[3]
		for len(parents) > 0 && parents[len(parents)-1].indent >= indent {
			parents = parents[:len(parents)-1]
		}
		path := key
		if len(parents) > 0 {
			path = parents[len(parents)-1].path + "." + key
		}
		value := line.text[len(match[0]):]
		value = value[len(yamlProperties.FindString(value)):]
		if value == "" || value[0] == '#' {
			if key != "" {
				parents = append(parents, parent{indent, path})
			}
			continue
		}
		if !isSecretName(path) || isHarmlessValue(value) || yamlAlias.MatchString(value) {
			continue
		}
		if !yamlBlock.MatchString(value) {
			spans = append(spans, span{line.end() - len(value), line.end()})
		}
		if key == "" {
			indent = len(match[1])
		}
		// The value goes on through every line that is indented further.
		for ; i+1 < len(lines); i++ {
			next := lines[i+1]
			rest := strings.TrimLeft(next.text, " \t")
			closes := (value[0] == '[' || value[0] == '{') && (rest == "]" || rest == "}")
			if rest != "" && len(next.text)-len(rest) <= indent && !closes {
				break
			}
			if len(next.text)-len(rest) <= indent && closes {
				// A marker here would read as a key, so keep the brackets instead.
				return append(keepBracket(spans, line.end()-len(value)), shifted(inYAML(text[next.end():]), next.end())...)
			}
			spans = append(spans, span{next.end() - len(rest), next.end()})
		}
	}
	return spans
}

func keepBracket(spans []span, at int) []span {
	for i := range spans {
		if spans[i].start == at {
			spans[i].start++
		}
	}
	return spans
}
