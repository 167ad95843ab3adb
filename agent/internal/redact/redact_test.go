package redact

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"tunediff/agent/internal/nginxconf"
	"tunediff/agent/internal/testhost"
)

type vector struct {
	Name, Input, Output string
	Kind                Kind
	Lines               []int `json:"redacted_lines"`
}

func vectors(t testing.TB) []vector {
	text, err := os.ReadFile("../../../testdata/redaction-vectors.json")
	testhost.Must(t, err)
	var file struct{ Vectors []vector }
	testhost.Must(t, json.Unmarshal(text, &file))
	return file.Vectors
}

func TestVectors(t *testing.T) {
	for _, v := range vectors(t) {
		t.Run(string(v.Kind)+": "+v.Name, func(t *testing.T) {
			got, lines := Text(v.Kind, v.Input)
			if got != v.Output || !slices.Equal(lines, v.Lines) {
				t.Errorf("got lines %v:\n%s\nwant lines %v:\n%s", lines, got, v.Lines, v.Output)
			}
			if again, _ := Text(v.Kind, v.Output); again != v.Output {
				t.Errorf("a second pass gave:\n%s", again)
			}
		})
	}
}

func TestNginxKeepsItsStructure(t *testing.T) {
	outline := func(text string) (shape []int) {
		directives, _ := nginxconf.Scan(text)
		for _, directive := range directives {
			shape = append(shape, len(directive.Words), int(directive.End))
		}
		return shape
	}
	for _, v := range vectors(t) {
		if got, _ := Text(v.Kind, v.Input); v.Kind == Nginx && !slices.Equal(outline(got), outline(v.Input)) {
			t.Errorf("%s: the directives changed:\n%s", v.Name, got)
		}
	}
}

func TestAnyTextKeepsItsLinesAndListsThoseThatChanged(t *testing.T) {
	random, all := rand.New(rand.NewPCG(1, 2)), vectors(t)
	for range 3000 {
		var text string
		for range 3 {
			source := all[random.IntN(len(all))].Input
			start := random.IntN(len(source))
			text += source[start:min(len(source), start+random.IntN(120))]
		}
		for kind := range finders {
			got, changed := Text(kind, text)
			before, after := strings.Split(text, "\n"), strings.Split(got, "\n")
			if len(before) != len(after) {
				t.Fatalf("%s: %q became %q", kind, text, got)
			}
			for i := range before {
				if (before[i] != after[i]) != slices.Contains(changed, i+1) {
					t.Fatalf("%s: %q became %q, with lines %v listed", kind, text, got, changed)
				}
			}
		}
	}
}
