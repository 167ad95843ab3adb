package redact

import (
	"slices"
	"strings"

	"tunediff/agent/internal/lazy"
)

var (
	// A name that has one of these anywhere holds a secret.
	secretParts = strings.Fields(`password passwd passphrase secret token credential authorization
		apikey accesskey privatekey signingkey encryptionkey licensekey accountkey storepass keypass
		requirepass masterauth sshpass masterkey appkey keyprivate dbpass dbpwd rootpass adminpass
		passcode userinfo sessionid phpsessid`)
	// So does a name whose last word is one of these.
	secretEndings = strings.Fields(`pass pwd pw key keys auth salt pepper pin psk sig signature cookie dsn creds jwt hmac`)
	// A name whose last word is one of these describes a secret, or tunes something named after one.
	harmlessEndings = strings.Fields(`file path dir location uri url endpoint enabled type size length
		timeout seconds ms ttl lifetime max min count connections requests threads spare idle port`)

	// References to a secret, and switches.
	harmlessValue = lazy.Regexp(`^(?i:|true|false|on|off|yes|no|null|\((?:self)?\)|\$\{[\w.-]+:?\})$`)
)

// isSecretName reports whether a setting, variable, header or flag of this name holds a secret.
func isSecretName(name string) bool {
	words := wordsOf(name)
	if len(words) == 0 || slices.Contains(harmlessEndings, words[len(words)-1]) {
		return false
	}
	joined := strings.Join(words, "")
	return slices.Contains(secretEndings, words[len(words)-1]) ||
		slices.ContainsFunc(secretParts, func(part string) bool { return strings.Contains(joined, part) })
}

// wordsOf splits a name at everything but letters, and at camelCase humps.
func wordsOf(name string) (words []string) {
	start := 0
	for i := 0; i <= len(name); i++ {
		letter := i < len(name) && isLetter(name[i])
		if letter && !(i > start && name[i] <= 'Z' && name[i-1] >= 'a') {
			continue
		}
		if i > start {
			words = append(words, strings.ToLower(name[start:i]))
		}
		if start = i; !letter {
			start++
		}
	}
	return words
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

func isNameByte(c byte) bool {
	return isLetter(c) || (c >= '0' && c <= '9') || c == '_' || c == '-' || c == '.'
}

func isHarmlessValue(value string) bool {
	return harmlessValue().MatchString(strings.Trim(value, " \t\"'"))
}
