package bundle

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"tunediff/agent/internal/testhost"
)

func TestTextCannotForgeAFrame(t *testing.T) {
	start := time.Now()
	b := New(start)
	b.AddFrame("m", start, []byte("@@ 5\n\\x\nend"))
	b.AddFrame("m", start.Add(time.Second), nil)
	if got := string(b.Members["m"]); got != "@@ 0\n\\@@ 5\n\\\\x\nend\n@@ 1000\n" {
		t.Errorf("got %q", got)
	}
}

func TestFingerprintIsWhatSedAndSha256sumGive(t *testing.T) {
	for _, text := range []string{"a\nb\nc\n", "a\r\nb\r\nc", "a\nb"} {
		shell := exec.Command("sh", "-c", "sed 2d | sha256sum")
		shell.Stdin = strings.NewReader(text)
		want, err := shell.Output()
		testhost.Must(t, err)
		if got := fingerprint([]byte(text), []int{2}); got != "sha256:"+string(want[:64]) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestManifestComesFirstAndAFileIsStoredOnce(t *testing.T) {
	b := New(time.Now())
	for range 2 {
		b.AddFile(File{Root: "host", Path: "/etc/größe.conf"}, "x\n")
	}
	var packed bytes.Buffer
	testhost.Must(t, b.Write(&packed))
	unzipped, err := gzip.NewReader(&packed)
	testhost.Must(t, err)
	var names []string
	archive := tar.NewReader(unzipped)
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		names = append(names, header.Name)
	}
	if !slices.Equal(names, []string{"manifest.json", "files/host/etc/größe.conf"}) || len(b.Manifest.Files) != 1 {
		t.Errorf("members %v, index %v", names, b.Manifest.Files)
	}
}
