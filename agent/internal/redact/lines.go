package redact

import (
	"regexp"
	"strings"
)

var (
	property      = regexp.MustCompile(`^[ \t]*((?:\\.|[^\s=:\\])+)[ \t]*[=:]?[ \t]*`)
	commentedOut  = regexp.MustCompile(`^[ \t]*[#!;][#!; \t]*([\w.\[\]-]+)[ \t]*[=:][ \t]*`)
	setCredential = regexp.MustCompile(`(?m)^[ \t#;]*SetCredential(?:Encrypted)?[ \t]*=((?:.*\\\r?\n)*[^\r\n]*)`)
	assignedWord  = regexp.MustCompile(`(?:^|[ \t]|[="']-D|[="']--)([\w.-]+)=([^\s"'\\](?:\\*[^\s"'\\])*)`)
	argument      = regexp.MustCompile(`^([\w.\[\]-]+)=`)
	queryString   = regexp.MustCompile(`^\?([^\r\n]*?)(?: HTTP/[\d.]+"|", \w+: |" [a-z]+ |"?\r?\n|"?$)`)
)

func inProperties(text string) (spans []span) {
	lines := linesOf(text)
	for i := 0; i < len(lines); i++ {
		first := lines[i]
		match := property.FindStringSubmatch(first.text)
		if match == nil {
			continue
		}
		if strings.IndexByte("#!;", match[1][0]) >= 0 {
			spans = append(spans, inComment(first)...)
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
	match := commentedOut.FindStringSubmatch(comment.text)
	if match == nil || !isSecretName(match[1]) || isHarmlessValue(comment.text[len(match[0]):]) {
		return nil
	}
	return []span{{comment.start + len(match[0]), comment.end()}}
}

func inSystemd(text string) (spans []span) {
	if strings.Contains(text, "SetCredential") {
		for _, match := range setCredential.FindAllStringSubmatchIndex(text, -1) {
			spans = append(spans, span{match[2], match[3]})
		}
	}
	for _, line := range linesOf(text) {
		setting, values, _ := strings.Cut(line.text, "=")
		if !strings.HasSuffix(strings.TrimSpace(setting), "Environment") {
			values = line.text
		}
		spans = append(spans, shifted(inWords(values), line.end()-len(values))...)
	}
	return spans
}

// inWords finds words of the form name=value. Unlike a URL's parameter, these do not end at '&' or ';'.
func inWords(text string) (spans []span) {
	if !strings.Contains(text, "=") {
		return nil
	}
	for _, match := range assignedWord.FindAllStringSubmatchIndex(text, -1) {
		if isSecretName(text[match[2]:match[3]]) && !isHarmlessValue(text[match[4]:match[5]]) {
			spans = append(spans, span{match[4], match[5]})
		}
	}
	return spans
}

func inArguments(text string) (spans []span) {
	previous := ""
	for _, line := range linesOf(text) {
		match := argument.FindStringSubmatch(line.text)
		if match != nil && isSecretName(match[1]) && !isHarmlessValue(line.text[len(match[0]):]) {
			spans = append(spans, span{line.start + len(match[0]), line.end()})
		}
		if match != nil {
			spans = append(spans, shifted(inWords(line.text[len(match[0]):]), line.start+len(match[0]))...)
		}
		afterFlag := strings.HasPrefix(previous, "-") && !strings.ContainsAny(previous, "= ")
		if afterFlag && isSecretName(previous) && !strings.HasPrefix(line.text, "--") && !isHarmlessValue(line.text) {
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
		if match := queryString.FindStringSubmatchIndex(text[at:]); match != nil {
			spans = append(spans, span{at + match[2], at + match[3]})
			at += match[3] - 1
		}
	}
	return spans
}
