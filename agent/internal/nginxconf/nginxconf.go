// Package nginxconf splits nginx configuration into directives, as nginx's own reader does.
package nginxconf

import "strings"

// Word is a directive's name or argument. Start and End are its byte offsets, inside any quotes.
type Word struct {
	Text       string
	Start, End int
}

// Directive is the words before a ';', '{' or '}'. The last of these may have none.
type Directive struct {
	Words []Word
	End   byte // 0 at the end of the text
}

var unescape = strings.NewReplacer(`\"`, `"`, `\'`, `'`, `\\`, `\`)

// Scan returns the directives and the comments of a text. It accepts any text.
func Scan(text string) (directives []Directive, comments []Word) {
	var words []Word
	for at := len(text) - len(strings.TrimPrefix(text, "\ufeff")); at < len(text); {
		switch c := text[at]; c {
		case ' ', '\t', '\r', '\n':
			at++
		case ';', '{', '}':
			directives = append(directives, Directive{words, c})
			words = nil
			at++
		case '#':
			line, _, _ := strings.Cut(text[at:], "\n")
			body := strings.TrimLeft(line, "#")
			at += len(line)
			comments = append(comments, Word{body, at - len(body), at})
		case '"', '\'':
			end := wordEnd(text, at+1, string(c))
			words = append(words, Word{unescape.Replace(text[at+1 : end]), at + 1, end})
			at = end + 1
		default:
			end := wordEnd(text, at, " \t\r\n;{")
			words = append(words, Word{unescape.Replace(text[at:end]), at, end})
			at = end
		}
	}
	if len(words) > 0 {
		directives = append(directives, Directive{Words: words})
	}
	return directives, comments
}

func wordEnd(text string, at int, stops string) int {
	for ; at < len(text); at++ {
		if text[at] == '\\' || strings.HasPrefix(text[at:], "${") {
			at++
		} else if strings.IndexByte(stops, text[at]) >= 0 {
			return at
		}
	}
	return len(text)
}
