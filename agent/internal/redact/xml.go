package redact

import (
	"strings"

	"tunediff/agent/internal/lazy"
)

var (
	xmlText = lazy.Regexp(`<([\w.:-]+)(?:\s[^<>]*)?>\s*(?:<!\[CDATA\[((?s:.*?))\]\]>|([^<]*[^<\s]))`)
	// <property name="db.password" value="…"/> in either order, and the same as child elements.
	xmlTag       = lazy.Regexp(`<[\w.:-]+\s[^<>]*>`)
	xmlAttribute = lazy.Regexp(`([\w.:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')`)
)

// inXML finds the secrets of a logback file.
func inXML(text string) (spans []span) {
	add := func(secret span) {
		if !isHarmlessValue(text[secret.start:secret.end]) {
			spans = append(spans, secret)
		}
	}
	afterSecretName := false
	for _, match := range xmlText().FindAllStringSubmatchIndex(text, -1) {
		element, content := text[match[2]:match[3]], eitherGroup(match[4:])
		if isSecretName(element) || (element == "value" && afterSecretName) {
			add(content)
		}
		afterSecretName = element == "name" && isSecretName(text[content.start:content.end])
	}
	for _, tag := range xmlTag().FindAllStringIndex(text, -1) {
		var values []span
		isSecret := false
		for _, match := range xmlAttribute().FindAllStringSubmatchIndex(text[tag[0]:tag[1]], -1) {
			name, value := text[tag[0]+match[2]:tag[0]+match[3]], shifted([]span{eitherGroup(match[4:])}, tag[0])[0]
			if name == "name" || name == "source" {
				isSecret = isSecret || isSecretName(text[value.start:value.end])
			} else if strings.HasSuffix(strings.ToLower(name), "value") {
				values = append(values, value)
			}
		}
		if isSecret {
			for _, value := range values {
				add(value)
			}
		}
	}
	return spans
}

func eitherGroup(indexes []int) span {
	if indexes[0] >= 0 {
		return span{indexes[0], indexes[1]}
	}
	return span{indexes[2], indexes[3]}
}
