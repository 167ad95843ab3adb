package redact

import (
	"regexp"
	"strings"

	"tunediff/agent/internal/lazy"
)

var (
	property      = lazy.Regexp(`^[ \t]*((?:\\.|[^\s=:\\])+)[ \t]*[=:]?[ \t]*`)
	commentedOut  = lazy.Regexp(`^[ \t]*[#!;][#!; \t]*([\w.\[\]-]+)[ \t]*[=:][ \t]*`)
	setCredential = lazy.Regexp(`(?m)^[ \t#;]*SetCredential(?:Encrypted)?[ \t]*=((?:.*\\\r?\n)*[^\r\n]*)`)
	assignedWord  = lazy.Regexp(`(?:^|[ \t]|[="']-D|[="']--)([\w.-]+)=([^\s"'\\](?:\\*[^\s"'\\])*)`)
	loneFlag      = lazy.Regexp(`^["']?--?[\w.-]+["']?$`)
	argument      = lazy.Regexp(`^([\w.\[\]-]+)=`)
	queryString   = lazy.Regexp(`^\?([^\r\n]*?)(?: HTTP/[\d.]+"|", \w+: |" [a-z]+ |"?\r?\n|"?$)`)
)

func inProperties(text string) (spans []span) {
	lines := linesOf(text)
	for i := 0; i < len(lines); i++ {
		first := lines[i]
		if body := strings.TrimLeft(first.text, " \t"); body == "" || strings.IndexByte("#!;", body[0]) >= 0 {
			spans = append(spans, inComment(first)...)
			continue
		}
		match := property().FindStringSubmatch(first.text)
		if match == nil {
			continue
		}
		for i+1 < len(lines) && isContinued(lines[i].text) {
			i++
		}
		value := span{first.start + len(match[0]), lines[i].end()}
		if isSecretName(match[1]) && !isHarmlessValue(text[value.start:value.end]) {
			spans = append(spans, value)
		}
	}
	return spans
}

// inComment finds a secret setting that was commented out.
func inComment(comment line) []span {
	if !strings.ContainsAny(comment.text, "=:") {
		return nil
	}
	match := commentedOut().FindStringSubmatch(comment.text)
	if match == nil || !isSecretName(match[1]) || isHarmlessValue(comment.text[len(match[0]):]) {
		return nil
	}
	return []span{{comment.start + len(match[0]), comment.end()}}
}

func inSystemd(text string) (spans []span) {
	if strings.Contains(text, "SetCredential") {
		for _, match := range setCredential().FindAllStringSubmatchIndex(text, -1) {
			spans = append(spans, span{match[2], match[3]})
		}
	}
	previous := ""
	for _, line := range linesOf(text) {
		if words := strings.Fields(strings.TrimSuffix(previous, `\`)); isContinued(previous) && len(words) > 0 {
			spans = append(spans, afterFlag(words[len(words)-1], line, len(line.text)-len(strings.TrimLeft(line.text, " \t")))...)
		}
		previous = line.text
		setting, values, _ := strings.Cut(line.text, "=")
		if !strings.HasSuffix(strings.TrimSpace(setting), "Environment") {
			values = line.text
		}
		spans = append(spans, shifted(inWords(values), line.end()-len(values))...)
	}
	return spans
}

// afterFlag finds the value of a flag that ended the line before.
func afterFlag(flag string, next line, at int) []span {
	if !loneFlag().MatchString(flag) || !isSecretName(flag) || strings.HasPrefix(strings.TrimLeft(next.text[at:], `"'`), "-") {
		return nil
	}
	if secret := valueAt(next.text, at); !isHarmlessValue(next.text[secret.start:secret.end]) {
		return shifted([]span{secret}, next.start)
	}
	return nil
}

// inWords finds words of the form name=value. Unlike a URL's parameter, these do not end at '&' or ';'.
func inWords(text string) []span {
	if !strings.Contains(text, "=") {
		return nil
	}
	return inPairs(assignedWord(), text)
}

// inPairs takes a pattern whose groups are a name and its value.
func inPairs(pattern *regexp.Regexp, text string) (spans []span) {
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		if isSecretName(text[match[2]:match[3]]) && !isHarmlessValue(text[match[4]:match[5]]) {
			spans = append(spans, span{match[4], match[5]})
		}
	}
	return spans
}

func inArguments(text string) (spans []span) {
	previous := ""
	for _, line := range linesOf(text) {
		match := argument().FindStringSubmatch(line.text)
		if match != nil && isSecretName(match[1]) && !isHarmlessValue(line.text[len(match[0]):]) {
			spans = append(spans, span{line.start + len(match[0]), line.end()})
		}
		if match != nil {
			spans = append(spans, shifted(inWords(line.text[len(match[0]):]), line.start+len(match[0]))...)
		}
		isAfterFlag := strings.HasPrefix(previous, "-") && !strings.ContainsAny(previous, "= ")
		if isAfterFlag && isSecretName(previous) && !strings.HasPrefix(line.text, "--") && !isHarmlessValue(line.text) {
			spans = append(spans, span{line.start, line.end()})
		}
		previous = line.text
	}
	return spans
}

func inLog(text string) (spans []span) {
	for at := 0; at < len(text); at++ {
		if text[at] != '?' {
			continue
		}
		if match := queryString().FindStringSubmatchIndex(text[at:]); match != nil {
			spans = append(spans, span{at + match[2], at + match[3]})
			at += match[3] - 1
		}
	}
	return spans
}
