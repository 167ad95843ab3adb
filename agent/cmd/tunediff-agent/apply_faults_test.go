package main

import (
	"bufio"
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"tunediff/agent/internal/apply"
	"tunediff/agent/internal/applytest"
	"tunediff/agent/internal/testhost"
)

// killAt sends an order, and kills the applier at its nth durable write. strace stops it at each one, so
// the program needs no hook. It returns false if the order was done in fewer.
func (h *applyHost) killAt(n int, kind string, o order) (wasKilled bool) {
	const calls = "fsync,renameat,renameat2"
	tracer := exec.Command("strace", "-f", "-b", "execve", "-o", "/dev/stdout", "-e", "trace="+calls,
		"-e", "inject="+calls+":signal=STOP", "-p", strconv.Itoa(h.applier))
	trace, _ := tracer.StdoutPipe()
	notes, _ := tracer.StderrPipe()
	testhost.Must(h.t, tracer.Start())
	if note, _ := bufio.NewReader(notes).ReadString('\n'); !strings.Contains(note, "attached") {
		h.t.Fatal(note)
	}
	ctx, cancel := context.WithCancel(h.t.Context())
	defer cancel()
	go func() {
		_, _ = h.try(ctx, kind, o)
		_ = tracer.Process.Signal(syscall.SIGTERM)
	}()
	caller := ""
	for lines := bufio.NewScanner(trace); !wasKilled && lines.Scan(); {
		thread, event, _ := strings.Cut(lines.Text(), " ")
		switch event = strings.TrimSpace(event); {
		case strings.HasPrefix(event, "fsync(") || strings.HasPrefix(event, "renameat"):
			caller = thread
		case thread == caller && strings.HasPrefix(event, "--- stopped by SIGSTOP"):
			if caller, n = "", n-1; n > 0 {
				_ = syscall.Kill(h.applier, syscall.SIGCONT)
			} else {
				h.stop(h.applier, syscall.SIGKILL)
				wasKilled = true
			}
		}
	}
	cancel()
	_ = tracer.Wait()
	_ = syscall.Kill(h.applier, syscall.SIGCONT)
	return wasKilled
}

// settle waits until nobody is working on the attempt.
func (h *applyHost) settle(o order) (state apply.State) {
	testhost.WaitFor(h.t, "the attempt to come to rest", func() bool {
		state = h.find(o).State
		return state != apply.Applying && state != apply.Reverting
	})
	return state
}

func TestAKillAtEveryWriteOfAnApply(t *testing.T) {
	h := newApplyHost(t, nil)
	stock, ends := h.files(), map[apply.State]int{}
	for n := 1; ; n++ {
		o := newOrder(h.tuning()...)
		if !h.killAt(n, "apply", o) {
			break
		}
		if n%2 == 0 { // Otherwise the watchdog races the new applier.
			h.killWatchdogs()
		}
		h.startApplier()
		state := h.settle(o)
		if ends[state]++; state == apply.Waiting {
			testhost.Contains(t, h.live(), tunedLive)
			h.send("rollback", o, apply.RolledBack)
		}
		h.expect(stock, stockLive)
	}
	if ends[apply.Refused] < 10 || ends[apply.Reverted] < 10 || ends[apply.Stuck] > 0 {
		t.Errorf("the kills did not cover the work: %v", ends)
	}
	t.Log(ends)
}

func TestAKillAtEveryWriteOfARollback(t *testing.T) {
	h := newApplyHost(t, nil)
	stock, finished := h.files(), 0
	for n, wasKilled := 1, true; wasKilled; n++ {
		o := newOrder(h.tuning()...)
		h.send("apply", o, apply.Waiting)
		h.send("confirm", o, apply.Confirmed)
		tuned := h.files()
		if wasKilled = h.killAt(n, "rollback", o); !wasKilled {
			break
		}
		// No applier runs now, so the watchdog finishes alone.
		if h.settle(o) == apply.Confirmed {
			h.expect(tuned, tunedLive)
			h.agent("rollback")
		} else {
			finished++
		}
		h.await(o, apply.RolledBack)
		h.expect(stock, stockLive)
		h.startApplier()
	}
	if finished < 10 {
		t.Errorf("only %d kills came after the rollback had begun", finished)
	}
	t.Log(finished)
}

// once is a hook that acts the first time only.
func once(hook, script string) string { return fmt.Sprintf(": > /etc/hooks/%s; %s\n", hook, script) }

func TestAKillDuringEachCommand(t *testing.T) {
	h := newApplyHost(t, nil)
	stock := h.files()
	for hook, want := range map[string]apply.State{"validate": apply.Refused, "reload": apply.Reverted, "reloaded": apply.Reverted, "health": apply.Reverted} {
		h.write("/etc/hooks/"+hook, once(hook, "kill -9 $PPID; sleep 60"))
		testhost.Contains(t, h.send("apply", newOrder(h.tuning()...), want).Cause, "The applier died")
		h.expect(stock, stockLive)
		h.startApplier()
	}
	h.write("/etc/hooks/health", once("health", "kill -TERM $PPID; sleep 60"))
	testhost.Contains(t, h.send("apply", newOrder(h.tuning()...), apply.Reverted).Cause, "was stopped")
	h.expect(stock, stockLive)
}

func TestAnUnconfirmedChangeIsRevertedWhoeverIsKilled(t *testing.T) {
	h := newApplyHost(t, nil)
	stock := h.files()
	for _, kill := range []func(){
		h.killWatchdogs,
		func() { h.stop(h.applier, syscall.SIGKILL); h.killWatchdogs(); h.startApplier() },
		func() { h.stop(h.applier, syscall.SIGKILL) },
	} {
		o := newOrder(h.tuning()...).with("confirm_seconds", 1)
		h.send("apply", o, apply.Waiting)
		kill()
		testhost.Contains(t, h.await(o, apply.Reverted).Cause, "not confirmed in time")
		h.expect(stock, stockLive)
	}
}

func TestAnUnconfirmedChangeIsRevertedAfterAReboot(t *testing.T) {
	h := newApplyHost(t, nil)
	stock, o := h.files(), newOrder(h.tuning()...)
	h.send("apply", o, apply.Waiting)
	h.reboot()
	testhost.Contains(t, h.live(), tunedLive)
	h.startApplier()
	testhost.Contains(t, h.await(o, apply.Reverted).Cause, "rebooted")
	h.expect(stock, stockLive)

	// The power fails in the middle of the work, nginx is not up yet, and applying has been turned off.
	o = newOrder(h.tuning()...)
	h.write("/etc/hooks/reload", once("reload", "touch /run/reached; sleep 60"))
	go func() { _, _ = h.try(t.Context(), "apply", o) }()
	h.sh("until [ -e /run/reached ]; do sleep 0.02; done")
	h.reboot()
	h.sh("kill $(cat /run/nginx.pid); while [ -e /run/nginx.pid ]; do sleep 0.02; done; sed -i 's/enabled: true/enabled: false/; /health_check/d' /etc/tunediff-agent/config.yaml")
	output, _ := h.agent("applier")
	testhost.Contains(t, output, "is reverted", "applying is off")
	h.sh("nginx -e /run/nginx.log")
	h.expect(stock, stockLive)
}

func TestABrokenConfigIsNeverInPlace(t *testing.T) {
	h := newApplyHost(t, nil)
	stock := h.files()
	// The allowlist takes this, but nginx does not: the option may stand on one listen only.
	h.write("/etc/nginx/sites-enabled/other", "server { listen 127.0.0.1:8080 backlog=64; server_name other; }\n")
	h.write("/etc/hooks/validate", "cp /proc/1/root"+siteConf+" /run/seen-by-others; echo password=swordfish 'unknown directive \"Bearer "+applytest.Secret+"\"'\n")
	cause := h.send("apply", newOrder(h.tuning()...), apply.Refused).Cause
	testhost.Contains(t, cause, "Validate nginx", "duplicate listen options", "<redacted>")
	if strings.Contains(cause, "swordfish") || strings.Contains(cause, applytest.Secret) {
		t.Errorf("a secret left the host: %s", cause)
	}
	if h.read("/run/seen-by-others") != stockFiles[siteConf] {
		t.Error("the new file was in place before it was validated")
	}
	h.sh("rm /etc/nginx/sites-enabled/other")
	h.expect(stock, stockLive)
}

func TestAFailureAfterTheFilesAreInPlaceIsReverted(t *testing.T) {
	for name, fault := range map[string]struct{ hook, script, cause string }{
		"hung":    {"reload", once("reload", "sleep 600"), "did not finish within 5s"},
		"failed":  {"reloaded", once("reloaded", "echo no; exit 3"), "exit status 3: no"},
		"ignored": {"reload", "exit 0", "started no new workers"},
		"unwell":  {"health", "! grep -q backlog " + siteConf + " || exit 7", "Check health: exit status 7"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newApplyHost(t, map[string]string{"/etc/hooks/" + fault.hook: fault.script})
			h.reconfigure("timeout: 60s", "timeout: 5s")
			stock, o := h.files(), newOrder(h.tuning()...)
			_, _ = h.try(t.Context(), "apply", o)
			testhost.Contains(t, h.await(o, apply.Reverted).Cause, fault.cause)
			h.expect(stock, stockLive)
			h.sh("! pgrep -x sleep")
		})
	}
}

func TestAHostThatSickensBeforeConfirmationIsReverted(t *testing.T) {
	h := newApplyHost(t, nil)
	stock, o := h.files(), newOrder(h.tuning()...)
	h.send("apply", o, apply.Waiting)
	h.sh("kill $(cat /run/nginx.pid); while [ -e /run/nginx.pid ]; do sleep 0.02; done")
	testhost.Contains(t, h.send("confirm", o, apply.Stuck).Cause, "nginx: it is not running", "no restart command")
	// The operator mends the config, and the next try uses it.
	h.reconfigure("      pid_file:", "      restart: nginx -e /run/nginx.log\n      pid_file:")
	h.agent("rollback")
	h.expect(stock, stockLive)
}

func TestAFullDisk(t *testing.T) {
	h := newApplyHost(t, nil)
	h.stop(h.applier, syscall.SIGTERM)
	// One small file system holds the config and the journal. The test reaches the journal through /proc.
	h.sh(`cd ` + h.root + `; mkdir disk; mount -n -t tmpfs -o size=1m,mode=755 tmpfs disk; cp -a /etc/nginx /etc/sysctl.d disk; mkdir disk/journal
		mount -n --bind disk/nginx /etc/nginx; mount -n --bind disk/sysctl.d /etc/sysctl.d; mount -n --bind disk/journal journal`)
	h.journal = h.inside(h.journal)
	h.startApplier()
	leave := func(pages int) {
		h.sh(fmt.Sprintf("cd %s/disk; cat /dev/zero >> filler; truncate -s -%d filler", h.root, pages*4096))
	}
	stock, refusals := h.files(), 0
	var o order
	for pages := 0; ; pages = max(pages+1, 30) { // The journal's two slots take 32.
		leave(pages)
		o = newOrder(h.tuning()...)
		result, _ := h.try(t.Context(), "apply", o)
		if result.State == apply.Waiting {
			break
		}
		refusals++
		testhost.Contains(t, string(result.State)+result.Cause, "refused", "no space left on device")
		h.expect(stock, stockLive)
		h.sh("cd " + h.root + "; rm -rf disk/filler journal/attempts/*")
	}
	if refusals < 5 {
		t.Errorf("the disk filled at only %d points", refusals)
	}
	leave(0)
	h.send("rollback", o, apply.RolledBack)
	h.await(o, apply.RolledBack)
	h.expect(stock, stockLive)

	// A confirmed change keeps no copies beside its files, so without space it stays wholly in place.
	h.sh("rm " + h.root + "/disk/filler")
	o = newOrder(h.tuning()...)
	h.send("apply", o, apply.Waiting)
	h.send("confirm", o, apply.Confirmed)
	tuned := h.files()
	leave(1)
	testhost.Contains(t, h.send("rollback", o, apply.Stuck).Cause, "no space left on device")
	h.expect(tuned, tunedLive)
	h.sh("rm " + h.root + "/disk/filler")
	h.send("rollback", o, apply.RolledBack)
	h.expect(stock, stockLive)
}
