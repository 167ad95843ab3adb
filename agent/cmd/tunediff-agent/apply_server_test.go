package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"tunediff/agent/internal/allowlist"
	"tunediff/agent/internal/apply"
	"tunediff/agent/internal/applytest"
	"tunediff/agent/internal/client"
	"tunediff/agent/internal/hostfs"
	"tunediff/agent/internal/testhost"
)

// orderServer is a server on the host's own loopback that sends whatever a test tells it to.
type orderServer struct {
	t *testing.T
	http.Server

	mutex   sync.Mutex
	orders  []client.Order
	reports map[string]client.Report
	heard   strings.Builder // every poll, as it came
	latest  string
}

func (s *orderServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if !strings.HasSuffix(r.URL.Path, "/poll") {
		_, _ = io.WriteString(w, `{"id": "1", "host_id": "1", "credential": "1"}`)
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var poll client.Poll
	_ = json.Unmarshal(body, &poll)
	s.heard.Write(body)
	s.latest = string(body)
	for _, report := range poll.Reports {
		s.reports[report.ID] = report
	}
	answer := client.Answer{PollSeconds: 1}
	for _, order := range s.orders {
		if !s.isOver(order.ID) {
			answer.Orders = append(answer.Orders, order)
		}
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func (s *orderServer) isOver(id string) bool {
	return s.reports[id].State == client.Done || s.reports[id].State == client.Failed
}

func (s *orderServer) send(kind string, o order) (id string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	arguments, _ := json.Marshal(o)
	s.orders = append(s.orders, client.Order{ID: fmt.Sprint(len(s.orders)), Kind: kind, Arguments: arguments})
	return fmt.Sprint(len(s.orders) - 1)
}

func (s *orderServer) await(what string, condition func() bool) {
	s.t.Helper()
	testhost.WaitFor(s.t, what, func() bool {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		return condition()
	})
}

func (s *orderServer) report(id string) (report client.Report) {
	s.await("a report", func() bool { report = s.reports[id]; return s.isOver(id) })
	return report
}

// withServer enrols the host with a test server, and starts the collector.
func (h *applyHost) withServer() (s *orderServer, collector int) {
	namespace, err := os.Open(fmt.Sprintf("/proc/%d/ns/net", h.init))
	testhost.Must(h.t, err)
	defer namespace.Close()
	var listener net.Listener
	testhost.Must(h.t, hostfs.InNetwork(namespace, func() (err error) {
		listener, err = net.Listen("tcp", "127.0.0.2:7000")
		return err
	}))
	s = &orderServer{t: h.t, reports: map[string]client.Report{}}
	s.Handler = s
	go func() { _ = s.Serve(listener) }()
	h.t.Cleanup(func() { s.Close() })
	if output, status := h.agent("enroll", "--server", "http://127.0.0.2:7000", "--token", "1", "--state-dir", h.root+"/state"); status != 0 {
		h.t.Fatal(output)
	}
	return s, h.startCollector()
}

func (h *applyHost) startCollector() int {
	return h.startAgent("run", "--duration", "1s", "--state-dir", h.root+"/state")
}

func TestAServersForbiddenPlansAreEachRefused(t *testing.T) {
	h := newApplyHost(t, map[string]string{"/etc/cron.conf": "# jobs\n", "/etc/sysctl.d/zz-tunediff.conf": "-> ../cron.conf",
		"/etc/outside": "# not nginx's\n", "/etc/nginx/sites-enabled/outside": "-> /etc/outside"})
	server, _ := h.withServer()
	stock := h.files()
	sysctl := func(name, line string) order {
		return newOrder(applytest.Change(name, h.read(name), h.read(name)+line))
	}
	withEdit := func(edit order) order {
		change := asMap(applytest.Change(sysctlConf, "", "net.core.somaxconn = 2048\n"))
		return newOrder().with("changes", []order{change.with("edits", []order{edit})})
	}
	const deeper = "net.core.somaxconn = 2048\n"
	refusals := map[string]string{}
	for want, o := range map[string]order{
		"/etc/cron.conf: not a file that this host lets": sysctl("/etc/cron.conf", deeper),
		"leads through a symbolic link":                  sysctl("/etc/sysctl.d/zz-tunediff.conf", deeper),
		"/etc/outside: not a file that this host lets":   sysctl("/etc/outside", "keepalive_requests 5;\n"),
		"adds load_module":                               newOrder(h.edit(mainConf, "user", "load_module /run/x.so;\nuser", "768", "999")),
		"adds env":                                       newOrder(h.edit(mainConf, "processes 1;", "processes 2; env A;")),
		"worker_connections must be a number":            newOrder(h.edit(mainConf, "768", `"768; use poll"`)),
		"would go somewhere else":                        newOrder(h.edit(siteConf, "http://app", "http://127.0.0.1:9001")),
		"net.ipv4.ip_forward":                            sysctl(sysctlConf, deeper+"net.ipv4.ip_forward = 1\n"),
		"may only raise it":                              sysctl(sysctlConf, "fs.nr_open = 1024\n"),
		"vm.swappiness cannot be set here":               sysctl(sysctlConf, "vm.swappiness = 60\n"),
		"has changed since":                              newOrder(applytest.Change(mainConf, "# other\n", "worker_processes 2;\n")),
		"does not allow preapproval":                     newOrder(h.tuning()...).with("preapproved", true),
		"for export only":                                withEdit(order{"effect": order{"key": "net.core.somaxconn", "export_only": true}}),
		"gives no restart command":                       withEdit(order{"activation": "restart", "effect": order{"key": "net.core.somaxconn", "services": []string{"nginx"}}}),
		"not a UUID":                                     newOrder(h.tuning()...).with("attempt", "../../etc"),
		"malformed":                                      newOrder().with("changes", "all"),
	} {
		refusals[server.send("apply", o)] = want
	}
	for id, want := range refusals {
		if report := server.report(id); report.State != client.Failed || !strings.Contains(report.Error, want) || (report.Result != nil && report.Result["state"] != "refused") {
			t.Errorf("want a refusal with %q, got %+v", want, report)
		}
	}
	h.expect(stock, stockLive)
	if h.read("/etc/cron.conf")+h.read("/etc/outside") != "# jobs\n# not nginx's\n" {
		t.Error("a file outside was written")
	}
}

func asMap(change allowlist.Change) (fields order) {
	text, _ := json.Marshal(change)
	_ = json.Unmarshal(text, &fields)
	return fields
}

func TestAKilledCollectorAndACutNetwork(t *testing.T) {
	h := newApplyHost(t, map[string]string{"/etc/hooks/reload": once("reload", "touch /run/reached; until [ -e /run/go-on ]; do sleep 0.02; done")})
	server, collector := h.withServer()
	stock, o := h.files(), newOrder(h.tuning()...)
	id := server.send("apply", o)
	server.await("the step to be shown", func() bool {
		return strings.Contains(server.heard.String(), `"name":"Reload nginx","status":"running"`)
	})
	h.stop(collector, syscall.SIGKILL)
	h.write("/run/go-on", "")
	h.await(o, apply.Waiting)
	h.startCollector()
	if report := server.report(id); report.State != client.Done || report.Result["state"] != "waiting" {
		t.Fatalf("after the restart: %+v", report)
	}
	if report := server.report(server.send("rollback", o)); report.State != client.Done {
		t.Fatalf("%+v", report)
	}

	// The change itself cuts the host off, so the server never hears that it is in place.
	h.write("/etc/hooks/reloaded", once("reloaded", "ip route add prohibit 127.0.0.2 table local"))
	o = newOrder(h.tuning()...).with("confirm_seconds", 1)
	server.send("apply", o)
	h.await(o, apply.Reverted)
	h.expect(stock, stockLive)
	news := fmt.Sprintf(`{"attempt":%q,"state":"reverted","cause":"The change was not confirmed in time."}`, o.id())
	server.await("the collector to lose contact", func() bool {
		return strings.Contains(h.read(h.root+"/log"), "Lost contact with the server") && !strings.Contains(server.heard.String(), news)
	})
	h.sh("ip route del prohibit 127.0.0.2 table local")
	server.await("the news", func() bool { return strings.Contains(server.latest, news) })
	testhost.Contains(t, server.report(server.send("confirm", o)).Error, "the attempt is reverted")

	h.stop(h.applier, syscall.SIGTERM)
	server.await("the problem", func() bool { return strings.Contains(server.latest, "The applier is not running") })
	server.await("no secret", func() bool { return !strings.Contains(server.heard.String(), applytest.Secret) })
}
