package collect

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"time"

	"tunediff/agent/internal/config"
	"tunediff/agent/internal/hostfs"
)

const (
	statusDeadline = 15 * time.Second
	maxStatusSize  = 4 << 20
)

// statusClient asks one HTTP endpoint, from inside the service's network
// namespace. It uses no proxy and follows no redirect.
type statusClient struct {
	owner    process
	network  *namespace
	address  string
	base     url.URL
	login    config.Login
	requests int
	slowest  time.Duration

	conn    net.Conn
	answers *bufio.Reader
}

// clientFor returns a client for a port, but only if the process itself listens on it.
func (host survey) clientFor(p process, wanted netip.Addr, port uint16) *statusClient {
	for _, listener := range host.ports[p.pid] {
		address := listener.Addr()
		if listener.Port() != port || (wanted.IsValid() && address != wanted && !address.IsUnspecified()) {
			continue
		}
		if address.IsUnspecified() && wanted.IsValid() {
			address = wanted
		}
		// A JVM's "::" takes IPv4 too, which works even where IPv6 has no loopback address.
		if address == netip.IPv4Unspecified() || (address.IsUnspecified() && p.isJava()) {
			address = netip.AddrFrom4([4]byte{127, 0, 0, 1})
		} else if address.IsUnspecified() {
			address = netip.IPv6Loopback()
		}
		if network := host.networkOf[p.pid]; network != nil {
			target := netip.AddrPortFrom(address, port).String()
			return &statusClient{owner: p, network: network, address: target, base: url.URL{Scheme: "http", Host: target}}
		}
	}
	return nil
}

func (c *statusClient) facts() string {
	address, port, _ := net.SplitHostPort(c.address)
	return fmt.Sprintf("address = %s\nport = %s\nurl = %s\nrequests = %d\nslowest_ms = %d\n",
		address, port, c.base.String(), c.requests, c.slowest.Milliseconds())
}

// hangUp ends a round of requests, so that the agent holds none of the service's connections between rounds.
func (c *statusClient) hangUp() {
	if c.conn != nil {
		c.conn.Close()
		c.conn = nil
	}
}

func (c *statusClient) connect(ctx context.Context) error {
	if !c.owner.isAlive() { // Its port may be another program's by now.
		return unavailable{"unreachable", "the process ended during the capture"}
	}
	var conn net.Conn
	if err := c.network.enter(func() (err error) {
		conn, err = (&net.Dialer{KeepAlive: -1}).DialContext(ctx, "tcp", c.address)
		return err
	}); err != nil {
		return err
	}
	if c.base.Scheme == "https" {
		// No certificate names a loopback address. A login is sent only to a verified name, or over loopback.
		target, _ := netip.ParseAddrPort(c.address)
		conn = tls.Client(conn, &tls.Config{ServerName: c.base.Hostname(), InsecureSkipVerify: c.login.User == "" || target.Addr().IsLoopback()})
	}
	c.conn, c.answers = conn, bufio.NewReader(conn)
	return nil
}

func (c *statusClient) get(ctx context.Context, path string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, statusDeadline)
	defer cancel()
	began := time.Now()
	body, err := c.exchange(ctx, path)
	c.slowest = max(c.slowest, time.Since(began))
	if err != nil {
		c.hangUp()
		if ctx.Err() != nil {
			err = ctx.Err()
		}
	}
	return body, err
}

func (c *statusClient) exchange(ctx context.Context, path string) ([]byte, error) {
	request, err := http.NewRequest(http.MethodGet, c.base.String()+path, nil)
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"User-Agent": {"tunediff-agent"}, "Accept": {"text/plain, application/json"}}
	if c.login.User != "" {
		password, err := c.login.Secret()
		if err != nil {
			return nil, err
		}
		request.SetBasicAuth(c.login.User, password)
	}
	if c.conn == nil {
		if err := c.connect(ctx); err != nil {
			return nil, err
		}
	}
	conn := c.conn
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	c.requests++
	if err := request.Write(conn); err != nil {
		return nil, err
	}
	// The limit covers the headers too.
	c.answers.Reset(&rationedStream{conn, maxStatusSize})
	answer, err := http.ReadResponse(c.answers, request)
	if errors.Is(err, hostfs.ErrTooLarge) || errors.As(err, new(*net.OpError)) {
		return nil, err
	} else if err != nil { // The error would quote whatever was sent.
		return nil, errors.New("the connection ended without an HTTP answer")
	}
	body, err := hostfs.ReadAll(answer.Body, "the answer", maxStatusSize)
	if answer.Close {
		c.hangUp()
	}
	reason := request.URL.Path + " answers " + strconv.Itoa(answer.StatusCode)
	switch code := answer.StatusCode; {
	case code == http.StatusOK:
		return body, err
	case code == http.StatusNotFound:
		return nil, unavailable{"not-exposed", reason}
	case code == http.StatusUnauthorized || code == http.StatusForbidden || code/100 == 3:
		return nil, unavailable{"denied", reason}
	}
	return nil, errors.New(reason)
}

// rationedStream fails once it has read a number of bytes.
type rationedStream struct {
	conn net.Conn
	left int
}

func (s *rationedStream) Read(buffer []byte) (int, error) {
	if s.left <= 0 {
		return 0, fmt.Errorf("the answer is %w", hostfs.ErrTooLarge)
	}
	size, err := s.conn.Read(buffer)
	s.left -= size
	return size, err
}
