package main

import (
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"tunediff/agent/internal/testhost"
)

// nginxHost starts root's nginx here, and another in a namespace of its own. It returns a way to run the agent.
func nginxHost(t *testing.T) (agent func(uid string, arguments ...string) string) {
	const common = "daemon off; error_log stderr; events {}\n"
	root := testhost.Folder(t, map[string]string{"config.yaml": "socket_diag: true\n", "private.conf": "",
		"a.conf": common + "pid a.pid; include private.conf; http { access_log off; server { listen 8080; stub_status; } }",
		"b.conf": common + "pid b.pid; http { access_log off; server { listen 9090; } }"})
	testhost.Must(t, os.Chmod(root+"/private.conf", 0o600))
	testhost.Must(t, exec.Command("install", os.Args[0], root+"/agent").Run())
	testhost.Must(t, exec.Command("nginx", "-p", root, "-c", "a.conf").Start())
	testhost.Must(t, exec.Command("unshare", "--net", "nginx", "-p", root, "-c", "b.conf").Start())
	testhost.WaitFor(t, "nginx", func() bool {
		titles, _ := exec.Command("sh", "-c", "cat /proc/[0-9]*/cmdline").Output()
		conn, err := net.Dial("tcp", "127.0.0.1:8080")
		return err == nil && conn.Close() == nil && strings.Count(string(titles), "nginx: worker") == 2
	})
	return func(uid string, arguments ...string) string {
		command := exec.Command("setpriv", slices.Concat([]string{"--reuid=" + uid, "--regid=" + uid, "--clear-groups", root + "/agent"},
			arguments, []string{"--config", root + "/config.yaml"})...)
		command.Env, command.Stderr = append(os.Environ(), beAgent+"=1"), os.Stderr
		output, err := command.Output()
		testhost.Must(t, err)
		return string(output)
	}
}

func TestLiveDoctorAsRoot(t *testing.T) {
	testhost.Isolated(t, func() {
		page := strings.Join(strings.Fields(nginxHost(t)("0", "doctor")), " ")
		testhost.Contains(t, page, "as user 0", " listeners ok ", " processes ok ", " network-sysctls ok ",
			"Status of services nginx ok nginx-9090 not-configured no location has stub_status Add to http {}")
	})
}

func TestLiveDoctorWithoutRoot(t *testing.T) {
	testhost.Isolated(t, func() {
		var found diagnosis
		testhost.Must(t, json.Unmarshal([]byte(nginxHost(t)("4000", "doctor", "--json")), &found))
		whole := strings.Fields("process-list namespaces host-counters wide-counters kernel-settings programs network-counters sockets host-sysctls")
		limited := strings.Fields("listener-owners listeners processes namespace-details network-sysctls nginx stub-status")
		for _, c := range slices.Concat(found.Collectors, found.Services) {
			isGap := c.Status != "ok" && c.Status != "absent" && c.Status != "not-configured"
			if (isGap && (c.Remedy != "Run the agent as root." || slices.Contains(whole, c.Name))) || c.Status == "failed" {
				t.Errorf("%+v", c)
			}
		}
		if found.Services[0].Status != "denied" {
			t.Errorf("a stub_status that cannot be reached is reported as %+v", found.Services[0])
		}
		for _, name := range limited {
			if !slices.ContainsFunc(found.Collectors, func(c check) bool { return c.Name == name && c.Remedy != "" }) {
				t.Errorf("%s reports no gap: %+v", name, found)
			}
		}
	})
}
