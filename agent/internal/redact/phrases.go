package redact

import (
	"regexp"
	"slices"
	"strings"

	"tunediff/agent/internal/lazy"
)

const wordsAfterMention = 6

var (
	urlTail    = lazy.Regexp(`(?i)https?://[^\s"'/?<]*([/?][^\s"'<;]*)`)
	urlSetting = lazy.Regexp(`(?i)ur[il]["']?[ \t]*[=:][ \t]*["']?([\w-]+)(?:[\s"']|$)`)
	webhook    = lazy.Regexp(`(?i)(?:hook|secret)[._-]?ur[il]["']?[ \t]*[=:][ \t]*["']?https?://[^\s"'/]+/([^\s"'<;]+)`)
	// An OAuth code or a function's key. An HTTP status is too short to match.
	codeParameter = lazy.Regexp(`(?i)[?&](?:amp;)?(?:code|ticket|otp)=([^\s"'&;#<$][^\s"'&;#<]{3,})`)
	urlPart       = lazy.Regexp(`(?i)(?:[\w-]|%[0-9A-F]{2})+`)
	randomRun     = lazy.Regexp(`(?i)[0-9a-z]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	statement     = lazy.Regexp(`(?i)\b(?:(?:set +password\b[^=\n]*= *|identified +(?:(?:with|via) +\w+ +)?` +
		`(?:by|as|using) +)(?:\w*password[ (]*)?|(?:role|user) +\S+ +(?:\w+ +){0,8}password +)` +
		`(?:'((?:''|\\.|[^'\\\r\n])+)|\\?"((?:\\[^"\r\n]|[^"\\\r\n])+))` +
		`|\b(?:config +set +(?:requirepass|masterauth)|mysqladmin\b.* password) +["']?([^\s"']+)`)
	mention      = lazy.Regexp(`(?i)\b(?:pass(?:word|wd|phrase|code)|pwd?|secret|token|api-?key|credential)s?\b`)
	commentStart = lazy.Regexp(`(?:^|[ \t;])(?:#|//|<!--)|^[ \t]*[;!]`)
	proseWord    = lazy.Regexp(`[^ \t]+`)
	description  = lazy.Regexp(`^(?i:[a-z]+(?:ed|ing|ble|ive|ory|al|ary)|set|sent|empty|blank|wrong|valid|invalid|here|below|above` +
		`|elsewhere|secret|long|short|weak|read|kept|given|known|unknown|the|an?|not|in)$`)
)

// inPhrases finds the secrets that no setting names: in URLs, in SQL statements and in the prose of comments.
func inPhrases(line string) (spans []span) {
	lower := strings.ToLower(line)
	has := func(hints ...string) bool {
		return slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(lower, hint) })
	}
	if has("url", "uri", "://") {
		spans = inURLs(line)
	}
	if has("code=", "ticket=", "otp=") {
		spans = append(spans, groupsOf(codeParameter(), line)...)
	}
	if has("password", "identified", "requirepass", "masterauth") {
		spans = append(spans, groupsOf(statement(), line)...)
	}
	if has("pass", "pw", "secret", "token", "api", "credential") {
		spans = append(spans, inProse(line)...)
	}
	return spans
}

// groupsOf returns, for each match, the one group that took part in it.
func groupsOf(pattern *regexp.Regexp, text string) (spans []span) {
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		group := 2 + slices.IndexFunc(match[2:], func(at int) bool { return at >= 0 })
		spans = append(spans, span{match[group], match[group+1]})
	}
	return spans
}

func inURLs(line string) []span {
	spans := groupsOf(webhook(), line)
	for _, tail := range slices.Concat(groupsOf(urlTail(), line), groupsOf(urlSetting(), line)) {
		text := line[tail.start:tail.end]
		for _, part := range urlPart().FindAllStringIndex(text, -1) {
			if slices.ContainsFunc(randomRun().FindAllString(text[part[0]:part[1]], -1), mixesLettersAndDigits) {
				spans = append(spans, span{tail.start + part[0], tail.start + part[1]})
			}
		}
	}
	return spans
}

// inProse finds the likes of "# the old password was hunter2".
func inProse(line string) (spans []span) {
	comment := commentStart().FindStringIndex(line)
	if comment == nil {
		return nil
	}
	text := strings.TrimRight(strings.TrimSuffix(strings.TrimRight(line[comment[1]:], " \t"), "-->"), " \t")
	left, previous := 0, ""
	for _, at := range proseWord().FindAllStringIndex(text, -1) {
		word := text[at[0]:at[1]]
		opened := strings.TrimLeft(word, "\"'`(")
		bare := strings.TrimRight(opened, "\"'`),.;:\\")
		isQuoted := isQuote(word[0]) || word[0] == '`'
		isStated := (previous == "is" || previous == "was") && (isQuoted || at[1] == len(text)) || previous == "to" && isQuoted
		if left > 0 && isPassword(bare, isStated) {
			start, length := at[1]-len(opened), len(bare)
			if isStated && isQuoted {
				if closing := strings.IndexByte(text[start:], word[0]); closing >= 0 {
					length = closing
				}
			}
			spans = append(spans, span{start, start + length})
		}
		if left--; mention().MatchString(word) || previous == "api" && strings.EqualFold(bare, "key") {
			left = wordsAfterMention
		}
		previous = strings.ToLower(bare)
	}
	return shifted(spans, comment[1])
}

func isPassword(word string, isStated bool) bool {
	if isHarmlessValue(word) || strings.IndexByte("/$<", word[0]) >= 0 || strings.Contains(word, "://") ||
		strings.Contains(strings.TrimRight(word, "="), "=") {
		return false
	}
	if isStated {
		return !description().MatchString(word)
	}
	return len(word) >= 6 && mixesLettersAndDigits(word)
}

func mixesLettersAndDigits(word string) bool {
	return strings.ContainsAny(word, "0123456789") && slices.ContainsFunc([]byte(word), isLetter)
}
