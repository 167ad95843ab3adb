// Package sockdiag lists a network namespace's TCP sockets without holding them all in memory.
package sockdiag

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// State is a TCP state, numbered as in the kernel.
type State uint8

// Listen is the state of a listener.
const Listen State = 10

var stateNames = [...]string{"UNKNOWN", "ESTAB", "SYN-SENT", "SYN-RECV", "FIN-WAIT-1", "FIN-WAIT-2",
	"TIME-WAIT", "UNCONN", "CLOSE-WAIT", "LAST-ACK", "LISTEN", "CLOSING", "SYN-RECV"}

// String spells the state as ss does.
func (s State) String() string {
	if int(s) >= len(stateNames) {
		s = 0
	}
	return stateNames[s]
}

// States is a set of states.
type States uint32

// The sets that can be asked for.
const (
	Listeners   States = 1 << Listen
	Connections States = 0xffe &^ Listeners &^ (1 << 7)
)

// Socket is one TCP socket.
type Socket struct {
	State         State
	Local, Remote netip.AddrPort
	Queue         int // of a listener: connections that wait for accept()
	Limit         int // of a listener: its backlog, or -1 if unknown
	Inode         uint64
}

// Source visits the sockets that are in the given states.
type Source interface {
	Each(states States, visit func(Socket)) error
}

// Conn asks the kernel through sock_diag(7).
type Conn struct {
	lock sync.Mutex
	file *os.File
}

// The sizes of struct inet_diag_req_v2 and struct inet_diag_msg.
const (
	requestSize = 56
	replySize   = 72
)

var (
	native  = binary.NativeEndian
	buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}
)

// Open connects to the calling thread's network namespace, and stays there.
func Open() (*Conn, error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, os.NewSyscallError("sock_diag", err)
	}
	return &Conn{file: os.NewFile(uintptr(fd), "sock_diag")}, nil
}

// Close releases the connection, and with it the namespace.
func (c *Conn) Close() error { return c.file.Close() }

// Each implements Source.
func (c *Conn) Each(states States, visit func(Socket)) error {
	c.lock.Lock()
	defer c.lock.Unlock()
	if err := c.dump(unix.AF_INET, states, visit); err != nil {
		return err
	}
	if err := c.dump(unix.AF_INET6, states, visit); !errors.Is(err, unix.ENOENT) { // ENOENT: no IPv6
		return err
	}
	return nil
}

func (c *Conn) dump(family byte, states States, visit func(Socket)) error {
	var request [unix.NLMSG_HDRLEN + requestSize]byte
	native.PutUint32(request[0:], uint32(len(request)))
	native.PutUint16(request[4:], unix.SOCK_DIAG_BY_FAMILY)
	native.PutUint16(request[6:], unix.NLM_F_REQUEST|unix.NLM_F_DUMP)
	request[16], request[17] = family, unix.IPPROTO_TCP
	native.PutUint32(request[20:], uint32(states))
	if _, err := c.file.Write(request[:]); err != nil {
		return err
	}
	buffer := buffers.Get().(*[32 << 10]byte)
	defer buffers.Put(buffer)
	for {
		size, err := c.file.Read(buffer[:])
		if err != nil {
			return err
		}
		for rest := buffer[:size]; len(rest) >= unix.NLMSG_HDRLEN; {
			length, kind := int(native.Uint32(rest)), native.Uint16(rest[4:])
			if length < unix.NLMSG_HDRLEN || length > len(rest) {
				return errors.New("sock_diag: malformed reply")
			}
			body := rest[unix.NLMSG_HDRLEN:length]
			if kind == unix.NLMSG_DONE || kind == unix.NLMSG_ERROR {
				if len(body) >= 4 && int32(native.Uint32(body)) < 0 {
					return os.NewSyscallError("sock_diag", unix.Errno(-int32(native.Uint32(body))))
				}
				return nil
			}
			if len(body) >= replySize {
				visit(decode(body))
			}
			rest = rest[min((length+3)&^3, len(rest)):]
		}
	}
}

func decode(reply []byte) Socket {
	endpoint := func(port, address []byte) netip.AddrPort {
		if reply[0] == unix.AF_INET {
			address = address[:4]
		}
		ip, _ := netip.AddrFromSlice(address)
		return netip.AddrPortFrom(ip.Unmap(), binary.BigEndian.Uint16(port))
	}
	return Socket{
		State:  State(reply[1]),
		Local:  endpoint(reply[4:6], reply[8:24]),
		Remote: endpoint(reply[6:8], reply[24:40]),
		Queue:  int(native.Uint32(reply[56:])),
		Limit:  int(native.Uint32(reply[60:])),
		Inode:  uint64(native.Uint32(reply[68:])),
	}
}
