package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	pollInterval = 25 * time.Millisecond
	maxOutput    = 64 << 10
)

var (
	commandEnvironment = []string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "LANG=C.UTF-8"}
	errNoPreview       = errors.New("this process may not make a mount namespace")
)

// pause returns false if ctx ends first.
func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

// eventually tries until there is no error, and returns the last one when time is up.
func eventually(ctx context.Context, limit time.Duration, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var last error
	for wait := pollInterval; ; wait = min(wait*3/2, time.Second) {
		err := try(ctx)
		if err == nil {
			return nil
		}
		if last == nil || ctx.Err() == nil { // A try that was cut short says less than the one before.
			last = err
		}
		if !pause(ctx, wait) {
			return last
		}
	}
}

// shell runs a command from the operator's config. Nothing from a plan reaches it.
func shell(ctx context.Context, command string, limit time.Duration) error {
	return shellSeeing(ctx, command, limit, nil, after)
}

// shellSeeing shows the command a staged version of some files, which no other process sees.
func shellSeeing(ctx context.Context, command string, limit time.Duration, preview []file, v version) error {
	done := make(chan error)
	go func() {
		// The command dies with the thread that started it, and the mounts belong to that thread.
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() { // The main thread never ends. Hold it, so that another is used.
			defer runtime.UnlockOSThread()
			done <- shellSeeing(ctx, command, limit, preview, v)
		} else if err := mountPreview(preview, v); err != nil {
			done <- err
		} else {
			done <- runCommand(ctx, command, limit)
		}
	}()
	return <-done
}

func mountPreview(files []file, v version) error {
	if len(files) == 0 {
		return nil
	}
	if unix.Unshare(unix.CLONE_NEWNS) != nil || unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, "") != nil {
		return errNoPreview
	}
	for _, f := range files {
		if unix.Mount(path.Join(path.Dir(f.Path), f.staged(v)), f.Path, "", unix.MS_BIND, "") != nil {
			return errNoPreview
		}
	}
	return nil
}

func runCommand(ctx context.Context, command string, limit time.Duration) error {
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	process := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	process.Env, process.Dir, process.Stdout, process.Stderr = commandEnvironment, "/", writer, writer
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
	output := make(chan []byte, 1)
	go func() {
		text, _ := io.ReadAll(io.LimitReader(reader, maxOutput))
		output <- text
		// A service that the command started may keep the pipe. It must not block on it.
		_ = reader.SetReadDeadline(time.Time{})
		_, _ = io.Copy(io.Discard, reader)
		reader.Close()
	}()
	err = process.Run()
	if writer.Close(); err == nil {
		return nil
	}
	_ = reader.SetReadDeadline(time.Now().Add(100 * time.Millisecond))
	if ctx.Err() == context.DeadlineExceeded {
		err = fmt.Errorf("it did not finish within %s", limit)
	}
	return fmt.Errorf("%w: %s", err, cmp.Or(strings.TrimSpace(string(<-output)), "it printed nothing"))
}
