package redact

import (
	"slices"
	"strings"

	"tunediff/agent/internal/lazy"
	"tunediff/agent/internal/nginxconf"
)

var (
	// Directives whose first argument names what the rest holds.
	namesItsValue = lazy.Regexp(`^(?:set|set_by_lua|js_var|sub_filter|redis2_query|passenger_env_var|auth_request_set|add_header|add_trailer|\w+_set_header|\w+_param)$`)
	// proxy_pass and proxy_cache_key are no secrets, so a directive's name gets a stricter test than other names.
	secretDirective = lazy.Regexp(`^(?:\w*(?:password|passwd|secret|secret_key|_token|api_key|access_key|signing_key|auth_jwt_key)|secure_link_md5|set_hmac_\w+|encrypted_session_(?:key|iv))$`)
	onlyVariables   = lazy.Regexp(`^(?i:bearer |basic )?(?:\$\w+|\$\{\w+\}|[ :;,])*$`)
	mapKeywords     = []string{"default", "include", "hostnames", "volatile"}
)

func inNginx(text string) []span {
	directives, comments := nginxconf.Scan(text)
	spans := inDirectives(directives)
	// Only inside quotes and comments can a value hold a semicolon.
	words := slices.Clone(comments)
	for _, directive := range directives {
		words = append(words, directive.Words...)
	}
	for _, word := range words {
		if raw := text[word.Start:word.End]; strings.Contains(raw, ";") && !strings.Contains(raw, "\n") {
			spans = append(spans, shifted(inAssignments(raw, false), word.Start)...)
		}
	}
	// People comment an old secret out rather than delete it. With all other text
	// blanked, a commented-out block reads as a block.
	commented := []byte(strings.Repeat(" ", len(text)))
	for _, comment := range comments {
		directives, _ := nginxconf.Scan(comment.Text)
		if len(directives) > 0 && directives[0].End != 0 {
			spans = append(spans, shifted(inDirectives(directives), comment.Start)...)
			copy(commented[comment.Start-1:], "\n"+comment.Text)
		}
	}
	directives, _ = nginxconf.Scan(string(commented))
	for _, secret := range inDirectives(directives) {
		if text[secret.start:secret.end] == string(commented[secret.start:secret.end]) {
			spans = append(spans, secret)
		}
	}
	return spans
}

func inDirectives(directives []nginxconf.Directive) (spans []span) {
	hide := func(words ...nginxconf.Word) {
		for _, word := range words {
			if !onlyVariables().MatchString(word.Text) && !isHarmlessValue(word.Text) {
				spans = append(spans, span{word.Start, word.End})
			}
		}
	}
	var secretKeys, secretValues bool // of the map block that is open
	for _, directive := range directives {
		words := directive.Words
		switch {
		case len(words) < 2 || words[0].Text == "include":
		case secretKeys || secretValues:
			if secretKeys && !slices.Contains(mapKeywords, words[0].Text) {
				hide(words[0])
			}
			if secretValues && len(words[1].Text) > 1 { // 0 and 1 are verdicts, as in $valid_token.
				hide(words[1])
			}
		case words[0].Text == "map" && len(words) == 3 && directive.End == '{':
			secretKeys, secretValues = isSecretName(words[1].Text), isSecretName(words[2].Text)
		case words[0].Text == "if":
			hide(comparedSecret(words[1:])...)
		case namesItsValue().MatchString(words[0].Text) && isSecretName(words[1].Text):
			hide(words[2:min(3, len(words))]...)
		case secretDirective().MatchString(words[0].Text):
			hide(words[1:]...)
		}
		if directive.End == '}' {
			secretKeys, secretValues = false, false
		}
	}
	return spans
}

// comparedSecret returns the literal of a condition such as ($http_x_api_key != "literal").
func comparedSecret(condition []nginxconf.Word) []nginxconf.Word {
	if condition[0].Text == "(" {
		condition = condition[1:]
	}
	if len(condition) < 3 || !isSecretName(condition[0].Text) {
		return nil
	}
	literal := condition[2]
	if len(condition) == 3 && strings.HasSuffix(literal.Text, ")") {
		literal.Text, literal.End = literal.Text[:len(literal.Text)-1], literal.End-1
	}
	return []nginxconf.Word{literal}
}
