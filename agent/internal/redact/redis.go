package redact

import (
	"strings"

	"tunediff/agent/internal/lazy"
)

var (
	// A renamed command's new name works as a password.
	redisSecret = lazy.Regexp(`^[ \t#]*(?i:requirepass|masterauth|primaryauth|tls-(?:client-)?key-file-pass|` +
		`rename-command[ \t]+\S+|sentinel[ \t]+(?:auth-pass[ \t]+\S+|sentinel-pass)|loadmodule[ \t].*?[ \t]password)[ \t]+(\S.*)`)
	redisUser     = lazy.Regexp(`^[ \t#]*(?i:user)[ \t]`)
	redisPassword = lazy.Regexp(`[ \t](?:"[><#!]((?:\\.|[^"\\])*)"|[><#!](\S+))`)
)

func inRedis(text string) (spans []span) {
	for _, line := range linesOf(text) {
		if !strings.ContainsAny(line.text, " \t") {
			continue
		}
		if match := redisSecret().FindStringSubmatchIndex(line.text); match != nil && strings.Trim(line.text[match[2]:], `"' `) != "" {
			spans = append(spans, span{line.start + match[2], line.end()})
		}
		if start := len(redisUser().FindString(line.text)); start > 0 {
			for _, match := range redisPassword().FindAllStringSubmatchIndex(line.text[start:], -1) {
				if secret := eitherGroup(match[2:]); line.text[start+secret.start-1:start+secret.end] != Marker {
					spans = append(spans, shifted([]span{secret}, line.start+start)...)
				}
			}
		}
	}
	return spans
}
