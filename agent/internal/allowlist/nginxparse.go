package allowlist

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"tunediff/agent/internal/hostfs"
	"tunediff/agent/internal/lazy"
)

const (
	maxNginxDepth = 64
	maxNginxNodes = 2_000_000
)

// node is a directive. An include is followed by what it brings, among the same children.
type node struct {
	words    []string // as nginx reads them
	raw      []string // as they are written
	isBlock  bool
	body     string // of a block, as it is written
	children []*node
	parent   *node
	brings   []*node // of an include
	file     string
	line     int
}

func (n *node) name() string { return n.word(0) }

func (n *node) word(i int) string {
	if i >= len(n.words) {
		return ""
	}
	return n.words[i]
}

func (n *node) value() string { return strings.Join(n.words[1:], " ") }

func (n *node) all(name string) (found []*node) {
	for _, child := range n.children {
		if child.name() == name {
			found = append(found, child)
		}
	}
	return found
}

// inherited is the directives of the nearest level that has any.
func (n *node) inherited(name string) []*node {
	for level := n.parent; level != nil; level = level.parent {
		if found := level.all(name); len(found) > 0 {
			return found
		}
	}
	return nil
}

func (n *node) refuse(format string, values ...any) error {
	return fmt.Errorf("%s:%d: %s", n.file, n.line, fmt.Sprintf(format, values...))
}

// nginxTree is a main file with all that it includes.
type nginxTree struct {
	root     *node
	comments map[string][]string // by the real path of every file
	includes map[string]bool     // the patterns
}

type nginxLoader struct {
	nginxTree
	view   view
	folder string
	known  map[string]bool // the only patterns to follow, if not nil
	nodes  int
}

func loadNginx(v view, main string, known map[string]bool) (nginxTree, error) {
	tree := nginxTree{&node{words: []string{"main"}, isBlock: true, file: main}, map[string][]string{}, map[string]bool{}}
	loader := nginxLoader{nginxTree: tree, view: v, folder: path.Dir(main), known: known}
	return tree, loader.file(main, tree.root, 0)
}

func (l *nginxLoader) file(name string, parent *node, depth int) error {
	real, text, err := l.view.text(Nginx, name)
	if err != nil {
		return err
	}
	s := &nginxScanner{text: text, file: real, line: 1}
	if err := l.block(s, parent, depth, false); err != nil {
		return err
	}
	l.comments[real] = s.comments
	return nil
}

func (l *nginxLoader) block(s *nginxScanner, parent *node, depth int, isOpen bool) error {
	for {
		n, end, err := s.directive()
		switch l.nodes++; {
		case err != nil:
			return err
		case depth > maxNginxDepth || l.nodes > maxNginxNodes:
			return s.fail("the config is too large or too deep")
		case len(n.words) == 0 && ((end == '}' && isOpen) || (end == 0 && !isOpen)):
			return nil
		case len(n.words) == 0 || end == '}' || end == 0:
			return s.fail("a directive or a block is not closed properly")
		}
		n.parent, n.isBlock, parent.children = parent, end == '{', append(parent.children, n)
		start := s.at
		switch {
		case n.isBlock && strings.HasSuffix(n.name(), "_by_lua_block"):
			err = s.skipLua()
		case n.isBlock:
			err = l.block(s, n, depth+1, true)
		case n.name() == "include" && len(n.words) == 2:
			err = l.include(n, depth+1)
		}
		if n.body = s.text[start:s.at]; err != nil {
			return err
		}
	}
}

func (l *nginxLoader) include(n *node, depth int) (err error) {
	pattern, first := n.word(1), len(n.parent.children)
	if l.known != nil && !l.known[pattern] {
		return n.refuse("the diff adds an include, which is not on the allowlist")
	}
	l.includes[pattern] = true
	if !path.IsAbs(pattern) {
		pattern = l.folder + "/" + pattern
	}
	names := []string{pattern}
	if hostfs.IsPattern(pattern) {
		if names, err = l.view.host.Glob(pattern); err != nil {
			return err
		}
	}
	for _, name := range names {
		// A missing file is for `nginx -t` to report.
		if err := l.file(name, n.parent, depth); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	n.brings = slices.Clone(n.parent.children[first:])
	return nil
}

// nginxScanner follows ngx_conf_read_token. Unlike package nginxconf, which must accept any text, it fails where nginx does.
type nginxScanner struct {
	text, file string
	at, line   int
	comments   []string
}

var nginxEscapes = strings.NewReplacer(`\"`, `"`, `\'`, `'`, `\\`, `\`, `\t`, "\t", `\r`, "\r", `\n`, "\n")

func (s *nginxScanner) fail(cause string) error {
	return fmt.Errorf("%s:%d: %s", s.file, s.line, cause)
}

func (s *nginxScanner) take(size int) string {
	taken := s.text[s.at : s.at+size]
	s.at, s.line = s.at+size, s.line+strings.Count(taken, "\n")
	return taken
}

// directive reads up to a ';', '{' or '}', which it returns. At the end of the text that is 0.
func (s *nginxScanner) directive() (n *node, end byte, err error) {
	n = &node{file: s.file}
	for s.at < len(s.text) {
		switch c := s.text[s.at]; c {
		case ' ', '\t', '\r', '\n':
			s.take(1)
		case ';', '{', '}':
			s.take(1)
			return n, c, nil
		case '#':
			comment, _, _ := strings.Cut(s.text[s.at:], "\n")
			s.comments = append(s.comments, strings.TrimSuffix(s.take(len(comment)), "\r"))
		default:
			if n.line == 0 {
				n.line = s.line
			}
			raw, word, err := s.word()
			if err != nil {
				return nil, 0, err
			}
			n.raw, n.words = append(n.raw, raw), append(n.words, nginxEscapes.Replace(word))
		}
	}
	return n, 0, nil
}

func (s *nginxScanner) word() (raw, word string, err error) {
	rest := s.text[s.at:]
	stops, size := " \t\r\n;{", 0
	isQuoted := rest[0] == '"' || rest[0] == '\''
	if isQuoted {
		stops, size = rest[:1], 1
	}
	for inVariable := false; size < len(rest); size++ {
		c := rest[size]
		if c == '{' && inVariable {
			continue
		}
		if inVariable = c == '$'; c == '\\' {
			size++
		} else if strings.IndexByte(stops, c) >= 0 {
			break
		}
	}
	switch {
	case size >= len(rest):
		return "", "", s.fail("the file ends inside a directive")
	case !isQuoted:
		return rest[:size], s.take(size), nil
	case size+1 == len(rest) || strings.IndexByte(" \t\r\n;{)", rest[size+1]) < 0:
		return "", "", s.fail("a quoted word is followed by more text")
	}
	return s.take(size + 1), rest[1:size], nil
}

// As lua-nginx-module finds the end of a block: braces count unless they are in a string or a comment.
var luaToken = lazy.Regexp(`[{}]|(?:--)?\[(=*)\[|--[^\n]*|"(?:[^\\"\n]|\\.)*"|'(?:[^\\'\n]|\\.)*'`)

func (s *nginxScanner) skipLua() error {
	for depth := 1; depth > 0; {
		match := luaToken().FindStringSubmatchIndex(s.text[s.at:])
		if match == nil {
			return s.fail("a Lua block is not closed")
		}
		switch token := s.take(match[1])[match[0]:]; {
		case token == "{":
			depth++
		case token == "}":
			depth--
		case match[2] >= 0:
			closing := "]" + strings.Repeat("=", match[3]-match[2]) + "]"
			inside, _, isClosed := strings.Cut(s.text[s.at:], closing)
			if !isClosed {
				return s.fail("a Lua string is not closed")
			}
			s.take(len(inside) + len(closing))
		}
	}
	return nil
}
