package spool

import (
	"os"
	"strings"
	"testing"

	"tunediff/agent/internal/bundle"
	"tunediff/agent/internal/testhost"
)

func open(t *testing.T, dir string, limits Limits) *Spool {
	s, err := Open(dir, limits, t.Logf)
	testhost.Must(t, err)
	t.Cleanup(s.Close)
	return s
}

func expect(t *testing.T, s *Spool, want string) {
	t.Helper()
	var got []string
	for name, data := s.Oldest(); name != ""; name, data = s.Oldest() {
		got = append(got, string(data))
		s.Remove(name)
	}
	if strings.Join(got, " ") != want {
		t.Errorf("the spool held %q, not %q", got, want)
	}
}

func TestBundlesOutliveTheProcessInOrder(t *testing.T) {
	dir := testhost.Folder(t, map[string]string{".tunediff-123": "cut off"})
	first := open(t, dir, DefaultLimits)
	first.Put(bundle.Spike, []byte("a"))
	first.Put(bundle.Manual, []byte("b"))
	if _, err := Open(dir, DefaultLimits, t.Logf); err == nil {
		t.Error("two agents hold one spool")
	}
	first.Close()
	second := open(t, dir, DefaultLimits)
	second.Put(bundle.Startup, []byte("c"))
	expect(t, second, "a b c")
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestAFullSpoolDropsRoutineBundlesBeforeSpikes(t *testing.T) {
	for _, limits := range []Limits{{Bundles: 3, Bytes: 100}, {Bundles: 100, Bytes: 3}} {
		s := open(t, t.TempDir(), limits)
		s.Put(bundle.Spike, []byte("S"))
		for _, data := range "abcd" {
			s.Put(bundle.Schedule, []byte{byte(data)})
		}
		expect(t, s, "S c d")
	}
}

func TestAFewBundlesWaitInMemoryWhenTheDiskFails(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, DefaultLimits)
	testhost.Must(t, os.Remove(dir))
	for _, data := range "abcdef" {
		s.Put(bundle.Schedule, []byte{byte(data)})
	}
	expect(t, s, "c d e f")
}
