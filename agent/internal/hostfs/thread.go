package hostfs

import (
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// onSpareThread runs work on a thread that ends with it, so that a changed
// namespace or identity never reaches other goroutines.
func onSpareThread(work func() error) error {
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("panic: %v", cause)
			}
		}()
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			// The main thread never ends, and /proc/self describes it. Hold it so that another is used.
			defer runtime.UnlockOSThread()
			done <- onSpareThread(work)
			return
		}
		done <- work()
	}()
	return <-done
}

// InNetwork runs work inside the network namespace that the open file names.
// Sockets that work makes stay in that namespace.
func InNetwork(namespace *os.File, work func() error) error {
	return onSpareThread(func() error {
		err := unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET)
		runtime.KeepAlive(namespace)
		if err != nil {
			return os.NewSyscallError("setns", err)
		}
		return work()
	})
}

// Identity is what the kernel considers when a process opens a file.
type Identity struct {
	UID, GID     int
	Groups       []int
	Capabilities uint64 // the effective set
}

// as runs work with no more file access than who has. The kernel makes the
// decision, so access control lists count too.
func as(who *Identity, work func() error) error {
	if who == nil || os.Geteuid() != 0 || who.outranksAgent() {
		return work()
	}
	return onSpareThread(func() error {
		if err := who.assume(); err != nil {
			return fmt.Errorf("cannot read as user %d: %w", who.UID, err)
		}
		return work()
	})
}

// outranksAgent reports whether who is root with every capability that the agent has.
func (who *Identity) outranksAgent() bool {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	return who.UID == 0 && unix.Capget(&header, &sets[0]) == nil &&
		(uint64(sets[1].Effective)<<32|uint64(sets[0].Effective))&^who.Capabilities == 0
}

// assume changes the calling thread only.
func (who *Identity) assume() error {
	if who.UID != 0 {
		if err := unix.Setgroups(who.Groups); err != nil {
			return err
		}
		// These two report no errors; the second call of each returns the value in force.
		_, _ = unix.SetfsgidRetGid(who.GID)
		_, _ = unix.SetfsuidRetUid(who.UID)
		gid, _ := unix.SetfsgidRetGid(who.GID)
		uid, _ := unix.SetfsuidRetUid(who.UID)
		if uid != who.UID || gid != who.GID {
			return unix.EPERM
		}
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	var keep uint32
	if who.UID == 0 { // Another user's capabilities may hold only in a user namespace of their own.
		keep = uint32(who.Capabilities)
	}
	if keep&(1<<unix.CAP_DAC_OVERRIDE) != 0 { // It includes this one, which is all that the systemd unit grants.
		keep |= 1 << unix.CAP_DAC_READ_SEARCH
	}
	sets[0].Effective &= keep
	sets[1].Effective = 0
	return unix.Capset(&header, &sets[0])
}
