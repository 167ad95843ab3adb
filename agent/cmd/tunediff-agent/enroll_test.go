package main

import (
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"tunediff/agent/internal/testhost"
)

func TestAPrivateCAAndAProxyAreRemembered(t *testing.T) {
	plain, _ := server(t)
	secure := httptest.NewUnstartedServer(plain.Config.Handler)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	var tunnels atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Header.Get("Proxy-Authorization") != "Basic dTpw" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		tunnels.Add(1)
		far, _ := net.Dial("tcp", secure.Listener.Addr().String())
		near, _, _ := w.(http.Hijacker).Hijack()
		defer near.Close()
		io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go io.Copy(far, near)
		io.Copy(near, far)
	}))
	defer proxy.Close()

	ca := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}))
	dir := testhost.Folder(t, map[string]string{"ca": "\ufeff" + strings.ReplaceAll(ca, "\n", "\r\n"), "bundle": "\x1f\x8bbundle"})
	state := "--state-dir=" + dir + "/state"
	enroll := func(status int, message string, options ...string) {
		t.Helper()
		expect(t, status, message, append([]string{"enroll", "--server", secure.URL, "--token=good", state}, options...)...)
	}
	enroll(1, "--ca-file FILE")
	enroll(2, "no PEM certificate", "--ca-file", dir+"/bundle")
	enroll(2, "the proxy must look like", "--proxy", "nonsense")
	enroll(1, "Proxy Authentication Required", "--ca-file", dir+"/ca", "--proxy", proxy.URL)
	enroll(0, "Enrolled", "--ca-file", dir+"/ca", "--proxy", strings.Replace(proxy.URL, "//", "//u:p@", 1))
	expect(t, 0, "Uploaded", "upload", dir+"/bundle", state)
	enroll(0, "Already enrolled", "--proxy=none")
	expect(t, 0, "already has", "upload", dir+"/bundle", state)
	if tunnels.Load() != 2 {
		t.Errorf("%d requests went through the proxy, not 2", tunnels.Load())
	}
}
