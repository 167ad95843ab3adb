package main

import (
	"strings"
	"testing"

	"tunediff/agent/internal/apply"
	"tunediff/agent/internal/applytest"
	"tunediff/agent/internal/testhost"
)

// These tests are of what other people and programs do to a host during and after an attempt.

func TestAChangeThatWasPartlyTakenBackIsNotConfirmed(t *testing.T) {
	h := newApplyHost(t, nil)
	stock := h.files()
	for part, takeBack := range map[string]func(){
		mainConf:             func() { h.write(mainConf, stockFiles[mainConf]) },
		"net.core.somaxconn": func() { h.sh("sysctl -w net.core.somaxconn=128") },
	} {
		o := newOrder(h.tuning()...)
		h.send("apply", o, apply.Waiting)
		takeBack()
		testhost.Contains(t, h.send("confirm", o, apply.Reverted).Cause, "someone else", part)
		h.expect(stock, stockLive)
	}
}

func TestARollbackAfterARebootLeavesAnothersSysctl(t *testing.T) {
	h := newApplyHost(t, nil)
	o := newOrder(h.tuning()...)
	h.send("apply", o, apply.Waiting)
	h.send("confirm", o, apply.Confirmed)
	h.write("/etc/sysctl.d/zz-mine.conf", "net.core.somaxconn = 9000\n")
	h.reboot()
	h.startApplier()
	details := ""
	for _, step := range h.send("rollback", o, apply.RolledBack).Steps {
		details += step.Detail
	}
	testhost.Contains(t, h.live()+details, "somaxconn 9000 backlog 511 HTTP/1.0", "net.core.somaxconn stays at 9000")
}

func TestARollbackSparesALastMomentsEditAndKeepsADeletedFilePrivate(t *testing.T) {
	h := newApplyHost(t, nil)
	h.sh("chown 1234:5678 " + siteConf + "; chmod 600 " + siteConf)
	stock, o := h.files(), newOrder(h.tuning()...)
	h.send("apply", o, apply.Waiting)
	h.send("confirm", o, apply.Confirmed)
	h.write("/etc/hooks/validate", once("validate", "echo '# mine' >> /proc/1/root"+siteConf))
	testhost.Contains(t, h.send("rollback", o, apply.Stuck).Cause+h.read(siteConf), "was edited a moment ago", "# mine")
	h.sh("rm " + siteConf)
	h.agent("rollback", "--force")
	h.expect(stock, stockLive)
}

func TestASecretOfAnUnchangedFileStaysOutOfTheCause(t *testing.T) {
	h := newApplyHost(t, nil)
	h.write("/etc/nginx/sites-enabled/other", "server { set_by_nothing x; }\n")
	h.write("/etc/nginx/token.conf", "proxy_set_header X-Api-Key plain-words;\n")
	h.write("/etc/hooks/validate", `echo 'invalid value "plain-words" in /etc/nginx/token.conf:1'`)
	cause := h.send("apply", newOrder(h.tuning()...), apply.Refused).Cause
	testhost.Contains(t, cause, `invalid value "<redacted>"`, "set_by_nothing")
}

func TestAListenerThatVanishesFailsTheAttempt(t *testing.T) {
	h := newApplyHost(t, map[string]string{"/etc/nginx/sites-enabled/other": "server { listen 127.0.0.1:8081; }\n"})
	h.reconfigure("timeout: 60s", "timeout: 5s")
	// nginx loads a config without the port, and the health check asks another one.
	h.write("/etc/hooks/reload", once("reload", "mv /etc/nginx/sites-enabled/other /etc/other"))
	h.write("/etc/hooks/reloaded", once("reloaded", "while ss -Hltn | grep -q :8081; do sleep 0.02; done; mv /etc/other /etc/nginx/sites-enabled"))
	o := newOrder(h.edit("/etc/nginx/sites-enabled/other", "8081", "8081 backlog=99"))
	_, _ = h.try(t.Context(), "apply", o)
	testhost.Contains(t, h.await(o, apply.Reverted).Cause, "nothing listens on 127.0.0.1:8081")
}

func TestValuesThatTheHostHasNoRoomForAreRefused(t *testing.T) {
	h := newApplyHost(t, map[string]string{"/etc/hooks/validate": "exit 1\n"}) // So that no fault lets nginx try them.
	testhost.Contains(t, h.send("apply", newOrder(h.edit(mainConf, "processes 1", "processes 1024", "768", "1048576")), apply.Refused).Cause,
		"would take 441344 MB")
	testhost.Contains(t, h.send("apply", newOrder(applytest.Change(sysctlConf, "", "net.ipv4.ip_local_reserved_ports = 1024-65535\n")), apply.Refused).Cause,
		"only 0 ports")
}

func TestAJournalThatCannotBeWrittenNeitherStopsNorRepeatsARevert(t *testing.T) {
	h := newApplyHost(t, map[string]string{"/etc/hooks/reload": "echo reload >> /run/reloads\n"})
	stock, o := h.files(), newOrder(h.tuning()...)
	h.send("apply", o, apply.Waiting)
	h.reboot()
	h.sh("mount -n --bind " + h.journal + " " + h.journal + "; mount -n -o remount,bind,ro " + h.journal)
	h.applier = h.startAgent("applier")
	testhost.WaitFor(t, "the revert", func() bool { return strings.Contains(h.read(h.root+"/log"), "Cannot take orders") })
	h.expect(stock, stockLive)

	h.sh("mount -n -o remount,bind,rw " + h.journal)
	h.await(o, apply.Reverted)
	if reloads := h.read("/run/reloads"); reloads != "reload\n" {
		t.Errorf("the revert ran %q", reloads)
	}
}
