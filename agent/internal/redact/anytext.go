package redact

import (
	"regexp"
	"slices"
	"strings"

	"tunediff/agent/internal/lazy"
)

// shape is a secret that is known by its look. The pattern's first group is
// the secret. It runs only on lines that have one of the hints, which is far cheaper.
type shape struct {
	hints   []string
	pattern func() *regexp.Regexp
}

func newShape(hints, pattern string) shape {
	return shape{strings.Fields(hints), lazy.Regexp(pattern)}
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
	newShape("sk- sg.", `\b(sk-[\w-]{32,}|SG\.[\w-]{16,}\.[\w-]{16,})`),
	newShape("iscsi:", `iscsi:([^\s"'@]+)@`),
	newShape("/bot", `/bot\d+:([\w-]{30,})`),
	newShape("@tcp( @unix(", `:([^\s"'@:]+)@(?:tcp|unix)\(`),
	newShape("cookie:", `\bCookie: +([\w.-]+=[^"'\r\n]*)`),
	newShape("user= username=", `\buser(?:name)?=[\w./\\-]+%([^\s"',;&]+)`), // in a CIFS mount
	newShape("auth(", `:auth\((?:"[^"]*", *)?["']([^"']+)`),
	// A command's words are parted by spaces, or by quotes and commas as in Compose.
	newShape("curl", `\bcurl\b.*[ "'](?:-u[ "',]*|--user[ "',=]+)([^\s"',][^\s"']*)`),
	newShape("mysql mariadb sshpass", `\b(?:(?:mysql|mariadb)\w*[ "',](?:.*[ "',])?-p["']?|sshpass[ "',]+-p[ "',]*)([^\s"',][^\s"']*)`),
	newShape("redis-cli", `\bredis-cli\b.*[ "']-a[ "',]+([^\s"',][^\s"']*)`),
	newShape("login mongo", `\b(?:docker login|mongo(?:sh|dump|restore))\b.*[ "']-p[ "',]+([^\s"',][^\s"']*)`),
}

var (
	privateKey    = lazy.Regexp(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?s:.*?))-----END `)
	keyLine       = lazy.Regexp(`[\w+/=<][^\r\n"']*[\w+/=>]`)
	flagWithValue = lazy.Regexp(`(?:^|[\s"'])(--?[\w.-]+)(?:[ \t]+|["'],[ \t]*)([^\s-])`)
	// As in JDBC's password={a;b}, Java's X-Token=[a], and a string inside a PostgreSQL string.
	wrappedValue    = lazy.Regexp(`^(?:[{\[]([^"'{}\[\]]+)[}\]]|''([\w<][^']*)'')`)
	authScheme      = lazy.Regexp(`^(?i:bearer|basic|token|digest|negotiate|ntlm|apikey) +`)
	urlContinuation = lazy.Regexp(`^;+[^ \t\r"'&;<]+`)
	nextParameter   = lazy.Regexp(`^;+[^ \t\r"'&;<=]*(?: \w+)?=`)
	closingTag      = lazy.Regexp(`</\w+>`)
	bareReference   = lazy.Regexp(`^(?:\$\{[\w.-]+:?\}|\$[a-z_]+$|\$[A-Z_]+$)`)
)

// inAnyText finds the secrets that look the same in every syntax.
func inAnyText(text string, endsAtSemicolon bool) (spans []span) {
	if strings.Contains(text, "PRIVATE KEY") {
		spans = inPrivateKeys(text)
	}
	hinted := hintedAt(shapes, text)
	for _, line := range linesOf(text) {
		found := slices.Concat(inShapes(hinted, line.text), inAssignments(line.text, endsAtSemicolon), inFlags(line.text), inPhrases(line.text))
		spans = append(spans, shifted(found, line.start)...)
	}
	return spans
}

func inPrivateKeys(text string) (spans []span) {
	for _, key := range privateKey().FindAllStringSubmatchIndex(text, -1) {
		for _, part := range keyLine().FindAllStringIndex(text[key[2]:key[3]], -1) {
			spans = append(spans, span{key[2] + part[0], key[2] + part[1]})
		}
	}
	return spans
}

func hintedAt(candidates []shape, text string) (hinted []shape) {
	if len(candidates) == 0 {
		return nil
	}
	lower := strings.ToLower(text)
	for _, shape := range candidates {
		if slices.ContainsFunc(shape.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			hinted = append(hinted, shape)
		}
	}
	return hinted
}

func inShapes(candidates []shape, line string) (spans []span) {
	for _, shape := range hintedAt(candidates, line) {
		for _, match := range shape.pattern().FindAllStringSubmatchIndex(line, -1) {
			spans = append(spans, span{match[2], match[3]})
		}
	}
	return spans
}

// inAssignments finds name=value and name: value, with or without quotes.
func inAssignments(line string, endsAtSemicolon bool) (spans []span) {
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
		} else if secret = valueAt(line, value); !endsAtSemicolon && start > 0 {
			secret.end = pastSemicolons(line, secret.end, line[start-1])
		}
		if text := line[secret.start:secret.end]; !isHarmlessValue(text) && bareReference().FindString(text) != text {
			spans = append(spans, secret)
			at = max(at, secret.end-1)
		}
	}
	return spans
}

// pastSemicolons is the end of a URL's parameter, which goes on past a semicolon.
// Where semicolons part the parameters, it stops at the next one.
func pastSemicolons(line string, end int, separator byte) int {
	for strings.IndexByte("?&;", separator) >= 0 && strings.HasPrefix(line[end:], ";") {
		part := urlContinuation().FindString(line[end:])
		if part == "" || separator == ';' && nextParameter().MatchString(line[end:]) {
			break
		}
		end += len(part)
	}
	return end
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

// inFlags finds --password value, and "--password", "value".
func inFlags(line string) (spans []span) {
	if !strings.HasPrefix(line, "-") && !strings.Contains(line, " -") && !strings.Contains(line, `"-`) && !strings.Contains(line, "'-") {
		return nil
	}
	for at := 0; ; {
		match := flagWithValue().FindStringSubmatchIndex(line[at:])
		if match == nil {
			return spans
		}
		flag := line[at+match[2] : at+match[3]]
		if at += match[4]; !isSecretName(flag) {
			continue
		}
		if secret := valueAt(line, at); !isHarmlessValue(line[secret.start:secret.end]) {
			spans = append(spans, secret)
		}
	}
}

// valueAt is the value that starts at an offset, without the punctuation around it.
func valueAt(line string, at int) span {
	rest := line[at:]
	if strings.HasSuffix(line[:at], "=") {
		if match := wrappedValue().FindStringSubmatchIndex(rest); match != nil {
			return shifted([]span{eitherGroup(match[2:])}, at)[0]
		}
	}
	for _, quote := range []string{`"`, `'`, `\"`} {
		if strings.HasPrefix(rest, quote) && strings.Contains(rest[len(quote):], quote) {
			return span{at + len(quote), quoteEnd(line, at+len(quote), quote)}
		}
	}
	// These open a structure, an alias or an anchor, or are an operator.
	if rest == "" || strings.IndexByte("{[|>&*!#=~", rest[0]) >= 0 && (strings.HasSuffix(line[:at], " ") || rest[0] == '{' || rest[0] == '[') {
		return span{at, at}
	}
	scheme := len(authScheme().FindString(rest))
	value := rest[scheme:]
	if end := strings.IndexAny(value, " \t\r\"'&;"); end >= 0 {
		value = value[:end]
	}
	if strings.Contains(value, "</") {
		value = closingTag().Split(value, 2)[0]
	}
	value = strings.TrimRight(value, `,\`)
	for _, pair := range []string{"{}", "[]", "()", "{}"} {
		spare := min(strings.Count(value, pair[1:])-strings.Count(value, pair[:1]), len(value)-len(strings.TrimRight(value, pair[1:])))
		value = value[:len(value)-max(spare, 0)]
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
