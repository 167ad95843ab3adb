package main

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"tunediff/agent/internal/apply"
	"tunediff/agent/internal/applytest"
	"tunediff/agent/internal/config"
	"tunediff/agent/internal/testhost"
)

func TestApplyConfirmAndRollBack(t *testing.T) {
	h := newApplyHost(t, nil)
	testhost.Must(t, os.Chown(h.inside(siteConf), 1234, 5678))
	testhost.Must(t, os.Chmod(h.inside(siteConf), 0o640))
	testhost.Must(t, unix.Setxattr(h.inside(siteConf), "trusted.label", []byte("httpd_config_t"), 0))
	stock, o := h.files(), newOrder(h.tuning()...).with("confirm_seconds", 1<<40)

	waiting := h.send("apply", o, apply.Waiting)
	testhost.Contains(t, valuesOf(waiting), "net.core.somaxconn: 128 -> 2048.", "listen 127.0.0.1:8080 backlog: 128 -> 2048.",
		" -> 900.", "worker_connections: ? -> ?. Not read: the program does not show it")
	if left := *waiting.RevertInSeconds; left < 1500 || left > 1800 {
		t.Errorf("the host's cap is 30 minutes, but it reverts in %d s", left)
	}
	if again := h.send("apply", o, apply.Waiting); len(again.Steps) != len(waiting.Steps) {
		t.Error("a repeated order was carried out twice")
	}
	testhost.Contains(t, h.send("apply", newOrder(h.edit(mainConf, "4096", "8192")), apply.Refused).Cause, o.id()+" is still waiting")
	h.send("confirm", o, apply.Confirmed)
	tuned := h.files()
	testhost.Contains(t, tuned, "== shop -rw-r----- 1234:5678", "== shop Lrwxrwxrwx", "== 99-tunediff.conf -rw-r--r-- 0:0")
	label := make([]byte, 64)
	if size, err := unix.Getxattr(h.inside(siteConf), "trusted.label", label); err != nil || string(label[:size]) != "httpd_config_t" || strings.Contains(tuned, ".tunediff-") {
		t.Errorf("the label is %q (%v), among:\n%s", label, err, tuned)
	}

	// Neither stopping the agent nor a reboot undoes it.
	h.stop(h.applier, syscall.SIGTERM)
	h.expect(tuned, tunedLive)
	h.reboot()
	h.startApplier()
	h.expect(tuned, tunedLive)

	testhost.Contains(t, valuesOf(h.send("rollback", o, apply.RolledBack)), "net.core.somaxconn: 128 -> 128.", "backlog: 128 -> 128.")
	h.expect(stock, stockLive)
	if _, err := h.try(t.Context(), "confirm", o); err == nil || !strings.Contains(err.Error(), "rolled-back") {
		t.Errorf("confirming afterwards gave %v", err)
	}
}

func TestChangesStackAndTheOperatorUndoesThemWithoutServerOrConfig(t *testing.T) {
	h := newApplyHost(t, nil)
	stock, first := h.files(), newOrder(h.tuning()...)
	h.send("apply", first, apply.Waiting)
	h.send("confirm", first, apply.Confirmed)
	tuned, second := h.files(), newOrder(h.edit(sysctlConf, "2048", "3000"), h.edit(siteConf, "2048", "4000"))
	testhost.Contains(t, valuesOf(h.send("apply", second, apply.Waiting)), "backlog: 2048 -> 3000. net.core.somaxconn caps the 4000")
	h.send("confirm", second, apply.Confirmed)
	if result, err := h.try(t.Context(), "rollback", first); result.State != apply.Confirmed || !strings.Contains(err.Error(), second.id()) {
		t.Fatalf("rolling back from below gave %v", err)
	}

	h.stop(h.applier, syscall.SIGTERM)
	listing, _ := h.agent("attempts")
	testhost.Contains(t, listing, first.id(), second.id(), "confirmed    Tune nginx", siteConf)
	output, _ := h.agent("rollback")
	testhost.Contains(t, output, second.id()+" is rolled-back", "Reload nginx again")
	h.expect(tuned, tunedLive)
	h.write(config.DefaultPath, "apply: [broken")
	if output, status := h.agent("rollback", "--journal", h.root+"/journal", "--attempt", first.id()[:8]); status != 0 {
		t.Fatal(output)
	}
	h.expect(stock, stockLive)
	if output, status := h.agent("rollback", "--journal", h.root+"/journal"); status != 1 || !strings.Contains(output, "no change is in place") {
		t.Errorf("with nothing left: %d %s", status, output)
	}
}

func TestARollbackNeverOverwritesALaterEditInSilence(t *testing.T) {
	h := newApplyHost(t, nil)
	stock, o := h.files(), newOrder(h.tuning()...)
	h.send("apply", o, apply.Waiting)
	h.send("confirm", o, apply.Confirmed)
	// A fingerprint leaves this line out, but the journal does not.
	rotated := strings.Replace(h.read(siteConf), applytest.Secret, "rotated-secret", 1)
	h.write(siteConf, rotated)
	h.sh("sysctl -w net.core.somaxconn=999")
	edited := h.files()

	testhost.Contains(t, h.send("rollback", o, apply.Stuck).Cause, siteConf, "net.core.somaxconn (999)", "--force")
	if _, status := h.agent("rollback"); status != 1 {
		t.Errorf("the command's status is %d", status)
	}
	h.expect(edited, "somaxconn 999 backlog 2048 HTTP/1.1")
	output, _ := h.agent("rollback", "--force")
	h.expect(stock, stockLive)
	_, kept, _ := strings.Cut(output, "(kept as ")
	if kept, _, _ = strings.Cut(kept, ")"); h.read(kept) != rotated {
		t.Errorf("no copy of the edit was kept: %s", output)
	}
}

func TestARollbackThatWouldBreakALaterFileTouchesNothing(t *testing.T) {
	h := newApplyHost(t, map[string]string{"/etc/hooks/validate": "[ ! -e /etc/needs-pool ] || grep -q keepalive " + siteConf + " || exit 1\n"})
	o := newOrder(h.tuning()...)
	h.send("apply", o, apply.Waiting)
	h.send("confirm", o, apply.Confirmed)
	tuned := h.files()
	h.write("/etc/needs-pool", "")
	testhost.Contains(t, h.send("rollback", o, apply.Stuck).Cause, "nginx does not take the old files now")
	h.expect(tuned, tunedLive)
	h.send("apply", newOrder(h.edit(mainConf, "4096", "8192")), apply.Waiting)
}

func TestTheOperatorCanKeepAStuckChange(t *testing.T) {
	h := newApplyHost(t, nil)
	o := newOrder(h.tuning()...)
	h.send("apply", o, apply.Waiting)
	h.write(mainConf, h.read(mainConf)+"# mine\n")
	h.send("rollback", o, apply.Stuck)
	h.send("confirm", o, apply.Stuck)
	h.send("apply", newOrder(h.edit(mainConf, "4096", "8192")), apply.Refused)
	doctor, _ := h.agent("doctor")
	testhost.Contains(t, strings.Join(strings.Fields(doctor), " "), "applying not-ready", o.id()+" is stuck")

	if output, status := h.agent("confirm"); status != 0 {
		t.Fatal(output)
	}
	h.send("apply", newOrder(h.edit(mainConf, "4096", "8192")), apply.Waiting)
}

const shopConfig = `  daemon_reload: echo >> /run/daemon-reloads
  services:
    - {name: shop, kind: spring-boot, unit: shop.service, pid_file: /run/shop.pid, folder: $ROOT/shop, port: 9100,
       actuator: "http://127.0.0.1:9100/actuator", restart: sh /etc/restart-shop}
`

// A second nginx stands in for the JVM, and this script for systemd and for Boot's reading of its files.
const restartShop = `pid=$(cat /run/shop.pid 2>/dev/null) && kill $pid && while [ -e /proc/$pid ]; do sleep 0.02; done
setting() { cat $ROOT/shop/config/application.properties /etc/systemd/system/shop.service.d/* 2>/dev/null | sed -n "s/^.*$1=//p" | grep . || echo $2; }
cat > /run/shop.conf <<END
user root; pid /run/shop.pid; events {} http { access_log off; server { listen 127.0.0.1:9100 backlog=$(setting accept-count 100);
location = /actuator/metrics/hikaricp.connections.max { alias /run/pool; }
location = /actuator/metrics/tomcat.threads.config.max { return 200 '{"measurements": [{"value": $(setting threads.max 200).0}]}'; } } }
END
ulimit -n $(setting LimitNOFILE 1000)
nginx -e /run/shop.log -c /run/shop.conf
`

func TestARestartedServiceIsReadBack(t *testing.T) {
	h := newApplyHost(t, map[string]string{"/etc/restart-shop": restartShop, "/shop/shop.jar": "", "/etc/systemd/system/other.service": "",
		config.DefaultPath: strings.Replace(applyConfig, "  services:\n", shopConfig, 1)})
	h.sh("sh /etc/restart-shop; until [ -s /run/shop.pid ]; do sleep 0.02; done")
	properties := func(text string) order {
		return newOrder(applytest.Change(h.root+"/shop/config/application.properties", "", text),
			applytest.Change("/etc/systemd/system/shop.service.d/99-tunediff.conf", "", "[Service]\nLimitNOFILE=1020\n"))
	}
	o := properties("server.tomcat.accept-count=120\nserver.tomcat.threads.max=300\nspring.datasource.hikari.maximum-pool-size=60\n")
	testhost.Contains(t, valuesOf(h.send("apply", o, apply.Waiting)), "LimitNOFILE: 1000:1000 -> 1020:1020.", "accept-count: 100 -> 120.",
		"threads.max: 200 -> 300.", "maximum-pool-size: ? -> ?. Not read: Actuator does not give hikaricp.connections.max (HTTP 404)")
	h.write("/run/pool", `{"measurements": [{"value": 60.0}]}`) // A request has opened the pool.
	testhost.Contains(t, valuesOf(h.send("confirm", o, apply.Confirmed)), "maximum-pool-size: ? -> 60.")
	testhost.Contains(t, valuesOf(h.send("rollback", o, apply.RolledBack)), "LimitNOFILE: 1000:1000 -> 1000:1000.", "threads.max: 200 -> 200.")
	if left := h.sh("ls -A " + h.root + "/shop /etc/systemd/system | grep -v '[:]'; wc -l < /run/daemon-reloads"); strings.Join(strings.Fields(left), " ") != "other.service shop.jar 2" {
		t.Errorf("left behind: %s", left)
	}

	// The stand-in does not know this spelling, as a program would not whose command line overrides the file.
	h.reconfigure("timeout: 60s", "timeout: 5s")
	ignored := properties("server.tomcat.acceptCount=120\n")
	_, _ = h.try(t.Context(), "apply", ignored)
	testhost.Contains(t, h.await(ignored, apply.Reverted).Cause, "server.tomcat.accept-count is 100, not 120")

	h.reconfigure(", restart: sh /etc/restart-shop", "")
	testhost.Contains(t, h.send("apply", properties("server.tomcat.accept-count=120\n"), apply.Refused).Cause, "shop would need a restart")
}

func TestApplyingIsOffUnlessTheConfigSaysSo(t *testing.T) {
	root := testhost.Folder(t, map[string]string{"config.yaml": "apply: {state_dir: $ROOT/journal}\n",
		"typo.yaml": "apply: {enabled: true, never: [worker_conections], state_dir: $ROOT/journal}\n"})
	for file, want := range map[string]string{"config.yaml": "applying is off", "typo.yaml": "matches no setting"} {
		var said strings.Builder
		if status := execute(t.Context(), []string{"applier", "--config", root + "/" + file}, console{&said, &said}); status != 2 {
			t.Errorf("%s: status %d", file, status)
		}
		testhost.Contains(t, said.String(), want)
	}
}
