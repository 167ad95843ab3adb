package redact

import (
	"regexp"
	"slices"
	"strings"
)

// shape is a secret that is known by its look. The pattern's first group is
// the secret. It runs only on lines that have one of the hints, which is far cheaper.
type shape struct {
	hints   []string
	pattern *regexp.Regexp
}

func newShape(hints, pattern string) shape {
	return shape{strings.Fields(hints), regexp.MustCompile(pattern)}
}

var shapes = []shape{
	newShape("@", `://([^\s"'/@:]*:[^\s"']*|[^\s"'/@]+)@[\w\[$.-]`),
	newShape("jdbc:oracle", `jdbc:oracle:\w+:([^\s"'@/]+/[^\s"']+)@`),
	newShape("bearer", `(?i)\bbearer +([\w.~+/=-]{8,})`),
	newShape("basic", `\bBasic +([A-Za-z0-9+/]{2,}[A-Z0-9+/][A-Za-z0-9+/]{4,}=*)`),
	newShape("eyj", `\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`),
	newShape("akia asia aiza", `\b((?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{35})`),
	newShape("ghp_ gho_ ghs_ ghu_ github_pat_ glpat- xox k_live_ k_test_",
		`\b((?:gh[posu]_|github_pat_|glpat-|xox[a-z]-|[sr]k_(?:live|test)_)[\w-]{10,})`),
	newShape("hooks", `(?:hooks\.slack\.com/services|/api/webhooks)/([\w/-]+)`),
	newShape("$1$ $2 $5$ $6$ $y$ $apr1$", `(\$(?:[156y]|2[abxy]|apr1)\$[\w./$=]{16,})`),
	newShape("curl", `\bcurl\b.* (?:-u *|--user[ =])["']?([^\s"']+)`),
	newShape("mysql mariadb sshpass", `\b(?:(?:mysql|mariadb)\w* (?:.* )?-p|sshpass +-p *)["']?([^\s"']+)`),
	newShape("auth(", `:auth\((?:"[^"]*", *)?["']([^"']+)`),
	newShape("redis-cli", `\bredis-cli\b.* -a +["']?([^\s"']+)`),
}

var (
	privateKey    = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?s:.*?))-----END `)
	keyLine       = regexp.MustCompile(`[\w+/=<][^\r\n"']*[\w+/=>]`)
	flagWithValue = regexp.MustCompile(`(?:^|[\s"'])(--?[\w.-]+)[ \t]+([^\s-])`)
	authScheme    = regexp.MustCompile(`^(?i:bearer|basic|token|digest|negotiate|apikey) +`)
	bareReference = regexp.MustCompile(`^(?:\$\{[\w.-]+:?\}|\$[a-z_]+$|\$[A-Z_]+$)`)
)

// inAnyText finds the secrets that look the same in every syntax.
func inAnyText(text string) (spans []span) {
	for _, key := range privateKey.FindAllStringSubmatchIndex(text, -1) {
		for _, part := range keyLine.FindAllStringIndex(text[key[2]:key[3]], -1) {
			spans = append(spans, span{key[2] + part[0], key[2] + part[1]})
		}
	}
	for _, line := range linesOf(text) {
		found := slices.Concat(inShapes(line.text), inAssignments(line.text), inFlags(line.text))
		spans = append(spans, shifted(found, line.start)...)
	}
	return spans
}

func inShapes(line string) (spans []span) {
	lower := strings.ToLower(line)
	for _, shape := range shapes {
		if slices.ContainsFunc(shape.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			for _, match := range shape.pattern.FindAllStringSubmatchIndex(line, -1) {
				spans = append(spans, span{match[2], match[3]})
			}
		}
	}
	return spans
}

// inAssignments finds name=value and name: value, with or without quotes.
func inAssignments(line string) (spans []span) {
	for at := 0; at < len(line); at++ {
		if line[at] != '=' && line[at] != ':' {
			continue
		}
		before := strings.TrimRight(line[:at], " \t\"'\\]")
		start := len(before)
		for start > 0 && isNameByte(line[start-1]) {
			start--
		}
		rest := line[at+1:]
		if !isSecretName(before[start:]) || isAddress(line, start, at) {
			continue
		}
		value := len(line) - len(strings.TrimLeft(rest, " \t"))
		if line[at] == '=' && len(before) == at && value > at+1 {
			continue // "password= next" is an empty value.
		}
		var secret span
		if start > 0 && isQuote(line[start-1]) && len(before) == at && !strings.HasPrefix(before[start:], "-") &&
			value < len(line) && !isQuote(line[value]) {
			secret = span{value, quoteEnd(line, value, line[start-1:start])} // "NAME=a b"
		} else {
			secret = valueAt(line, value)
		}
		if text := line[secret.start:secret.end]; !isHarmlessValue(text) && bareReference.FindString(text) != text {
			spans = append(spans, secret)
			at = max(at, secret.end-1)
		}
	}
	return spans
}

// isAddress reports whether the colon after a name belongs to an address, such as auth:8080.
func isAddress(line string, name, colon int) bool {
	if line[colon] != ':' || !isNameByte(line[colon-1]) || strings.HasSuffix(line[:name], "${") {
		return false
	}
	port := strings.TrimLeft(line[colon+1:], "0123456789")
	digits := len(line) - colon - 1 - len(port)
	// A size, as in zone=auth:10m, reads the same way.
	port = strings.TrimLeft(port, "kKmM")
	return strings.HasSuffix(line[:name], "//") || (digits > 0 && digits <= 5 && (port == "" || !isNameByte(port[0])))
}

// inFlags finds "--password value".
func inFlags(line string) (spans []span) {
	if !strings.Contains(line, " -") && !strings.HasPrefix(line, "-") {
		return nil
	}
	for _, match := range flagWithValue.FindAllStringSubmatchIndex(line, -1) {
		if secret := valueAt(line, match[4]); isSecretName(line[match[2]:match[3]]) && !isHarmlessValue(line[secret.start:secret.end]) {
			spans = append(spans, secret)
		}
	}
	return spans
}

// valueAt is the value that starts at an offset, without the punctuation around it.
func valueAt(line string, at int) span {
	rest := line[at:]
	for _, quote := range []string{`"`, `'`, `\"`} {
		if strings.HasPrefix(rest, quote) && strings.Contains(rest[len(quote):], quote) {
			return span{at + len(quote), quoteEnd(line, at+len(quote), quote)}
		}
	}
	// These open a structure, an alias or an anchor, or are an operator.
	if rest == "" || strings.IndexByte("{[|>&*!#=~", rest[0]) >= 0 && (line[at-1] == ' ' || rest[0] == '{' || rest[0] == '[') {
		return span{at, at}
	}
	scheme := len(authScheme.FindString(rest))
	value := rest[scheme:]
	if end := strings.IndexAny(value, " \t\r\"'&;"); end >= 0 {
		value = value[:end]
	}
	value = strings.TrimRight(value, `,\`)
	for _, pair := range []string{"{}", "[]", "()", "{}"} {
		for strings.HasSuffix(value, pair[1:]) && strings.Count(value, pair[1:]) > strings.Count(value, pair[:1]) {
			value = value[:len(value)-1]
		}
	}
	return span{at + scheme, at + scheme + len(value)}
}

func quoteEnd(line string, at int, quote string) int {
	for ; at < len(line); at++ {
		if strings.HasPrefix(line[at:], quote) {
			return at
		}
		if line[at] == '\\' {
			at++
		}
	}
	return len(line)
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }
