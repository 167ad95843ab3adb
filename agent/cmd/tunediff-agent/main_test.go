package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"tunediff/agent/internal/testhost"
)

// With this variable set, the test binary is the agent.
const beAgent = "TUNEDIFF_TEST_BE_AGENT"

func TestMain(m *testing.M) {
	if os.Getenv(beAgent) != "" {
		main()
	}
	m.Run()
}

func expect(t *testing.T, status int, message string, arguments ...string) {
	t.Helper()
	var output bytes.Buffer
	if got := execute(context.Background(), arguments, console{&output, &output}); got != status {
		t.Errorf("%v exited with %d, not %d: %s", arguments, got, status, &output)
	}
	testhost.Contains(t, output.String(), message)
}

// server speaks the agent protocol, and passes on each new bundle.
func server(t *testing.T) (*httptest.Server, chan []byte) {
	bundles, seen := make(chan []byte, 100), map[string]bool{}
	answer := func(w http.ResponseWriter, status int, body string) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch {
		case strings.HasPrefix(r.URL.Path, "/moved"):
			http.Redirect(w, r, "/api/v1/agent/enroll", http.StatusTemporaryRedirect)
		case r.URL.Path == "/api/v1/agent/enroll" && bytes.Contains(body, []byte(`"token":"good"`)):
			answer(w, 201, `{"host_id": "h1", "credential": "c1"}`)
		case r.URL.Path == "/api/v1/agent/enroll":
			answer(w, 401, `{"title": "Unauthorized", "detail": "The token\u001bhas expired."}`)
		case r.URL.Path == "/api/v1/agent/poll":
			answer(w, 200, `{"orders": [], "poll_seconds": 10}`)
		case r.URL.Path != "/api/v1/agent/bundles":
			answer(w, 200, "<html>")
		case r.Header.Get("Authorization") != "Bearer c1" || r.Header.Get("Content-Type") != "application/gzip":
			answer(w, 401, "")
		case len(body) < 4:
			answer(w, 422, `{"detail": "The bundle is truncated."}`)
		case seen[string(body)]:
			answer(w, 200, `{"id": "b1", "duplicate": true}`)
		default:
			seen[string(body)] = true
			bundles <- body
			answer(w, 201, `{"id": "b1", "duplicate": false}`)
		}
	}))
	t.Cleanup(s.Close)
	return s, bundles
}

func TestBadUsageExitsWith2(t *testing.T) {
	dir := t.TempDir()
	expect(t, 0, "tunediff-agent "+version, "version")
	expect(t, 0, "--duration TIME", "collect", "--help")
	expect(t, 2, "Usage:")
	expect(t, 2, `unknown command "colect"`, "colect")
	expect(t, 2, "needs --output", "collect")
	expect(t, 2, "from 1s to 15m", "collect", "--duration", "0s", "--output", dir+"/b")
	expect(t, 2, "a unit, as in 60s", "collect", "--duration", "60", "--output", dir+"/b")
	expect(t, 2, "no such file or directory", "collect", "--output", dir+"/no/b")
	expect(t, 2, "not a regular file", "collect", "--output", dir)
	expect(t, 2, "must look like https://", "enroll", "--server", "localhost:8000", "--token", "t", "--state-dir", dir)
	expect(t, 2, "upload FILE", "upload")
	expect(t, 2, "not enrolled", "run", "--state-dir", dir)
}

func TestEnrollAndUpload(t *testing.T) {
	s, bundles := server(t)
	dir := testhost.Folder(t, map[string]string{"whole": "\x1f\x8bbundle", "cut": "\x1f\x8b", "notes": "text"})
	state := "--state-dir=" + dir + "/state"
	expect(t, 1, "The token has expired.", "enroll", "--server", s.URL, "--token", "bad", state)
	expect(t, 1, "follows no redirects", "enroll", "--server", s.URL+"/moved", "--token", "good", state)
	expect(t, 1, "does not answer like a TuneDiff server", "enroll", "--server", s.URL+"/blog", "--token", "good", state)
	expect(t, 0, "Enrolled", "enroll", "--server", s.URL+"/", "--token", "good\n", state)
	expect(t, 0, "Already enrolled", "enroll", "--server", s.URL, "--token", "bad", state)
	expect(t, 2, "add --force", "enroll", "--server", s.URL+"/other", "--token", "good", state)
	expect(t, 1, "expired", "enroll", "--force", "--server", s.URL, "--token", "bad", state)
	kept, _ := os.ReadDir(dir + "/state")
	if info, err := os.Stat(dir + "/state/enrollment.json"); err != nil || info.Mode() != 0o600 || len(kept) != 2 {
		t.Fatalf("state: %v, %v, %v", kept, info, err)
	}
	expect(t, 0, "as bundle b1", "upload", dir+"/whole", state)
	expect(t, 0, "already has", "upload", state, dir+"/whole")
	expect(t, 2, "The bundle is truncated.", "upload", dir+"/cut", state)
	expect(t, 2, "not a bundle", "upload", dir+"/notes", state)
	expect(t, 2, "no such file", "upload", dir+"/gone", state)
	if got := <-bundles; string(got) != "\x1f\x8bbundle" {
		t.Errorf("the server got %q", got)
	}
	s.Close()
	expect(t, 1, "cannot reach "+s.URL, "upload", dir+"/whole", state)
}

func manifestOf(t *testing.T, bundle []byte) string {
	tar := exec.Command("tar", "xzO", "manifest.json")
	tar.Stdin = bytes.NewReader(bundle)
	manifest, err := tar.Output()
	testhost.Must(t, err)
	return string(manifest)
}

func TestRunUploadsUntilItIsStopped(t *testing.T) {
	testhost.Isolated(t, func() {
		s, bundles := server(t)
		state := "--state-dir=" + t.TempDir()
		expect(t, 0, "Enrolled", "enroll", "--server", s.URL, "--token", "good", state)
		agent := exec.Command(os.Args[0], "run", "--interval=1s", state)
		agent.Env = append(os.Environ(), beAgent+"=1")
		testhost.Must(t, agent.Start())
		testhost.Contains(t, manifestOf(t, <-bundles), `"trigger": "startup"`)
		testhost.Contains(t, manifestOf(t, <-bundles), `"trigger": "schedule"`)
		testhost.Must(t, agent.Process.Signal(syscall.SIGTERM))
		testhost.Must(t, agent.Wait())
	})
}

func TestCollectWithoutRootSaysWhatWasDenied(t *testing.T) {
	testhost.Isolated(t, func() {
		dir := testhost.Folder(t, map[string]string{
			"nginx.conf": "pid $ROOT/pid; error_log stderr; events {} http { access_log off; server { listen 8080; } }"})
		testhost.Must(t, exec.Command("install", os.Args[0], dir+"/agent").Run())
		testhost.Must(t, exec.Command("unshare", "--net", "nginx", "-c", dir+"/nginx.conf").Run())
		testhost.WaitFor(t, "nginx", func() bool {
			pid, _ := os.ReadFile(dir + "/pid")
			title, _ := os.ReadFile("/proc/" + strings.TrimSpace(string(pid)) + "/cmdline")
			return bytes.HasPrefix(title, []byte("nginx: master"))
		})
		var messages bytes.Buffer
		agent := exec.Command(dir+"/agent", "collect", "--duration=1s", "--output=-")
		agent.Env, agent.Stderr, agent.Dir = append(os.Environ(), beAgent+"=1"), &messages, dir
		agent.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 4000, Gid: 4000}}
		bundle, err := agent.Output()
		testhost.Must(t, err)
		testhost.Contains(t, messages.String(), "listener-owners: partial", "queue limits are unknown", "permission denied", "as root")
		testhost.Contains(t, manifestOf(t, bundle), `"uid": 4000`, `"host": true`, `"host": false`, `"real_path": "`+dir+`/nginx.conf"`)
	})
}
