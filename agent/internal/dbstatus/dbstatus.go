// Package dbstatus reads a database server's counters and tuning settings. It never reads data or statements.
package dbstatus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"strings"

	"tunediff/agent/internal/config"
)

// Reading is one look at a server. Its texts are members of a bundle, and empty where they could not be read.
type Reading struct {
	Version, Status, Variables, Activity string
}

// Client keeps its connection between readings, because a server that has
// filled up meanwhile would refuse a new one, and that is the reading that matters.
type Client struct {
	Database config.Database
	open     connection
}

type connection interface {
	read(context.Context) (Reading, error)
	io.Closer
}

// Read connects if need be. A refused login is an fs.ErrPermission.
func (c *Client) Read(ctx context.Context) (Reading, error) {
	if c.open != nil {
		if reading, err := c.open.read(ctx); err == nil {
			return reading, nil
		}
		c.Close() // The server may have ended it for being idle.
	}
	password, err := c.Database.Secret()
	if err != nil {
		return Reading{}, err
	}
	connect := map[string]func(context.Context, config.Database, string) (connection, error){
		"mysql": connectMySQL, "mariadb": connectMySQL, "postgresql": connectPostgreSQL, "redis": connectRedis,
	}[c.Database.Kind]
	var reading Reading
	if c.open, err = connect(ctx, c.Database, password); err == nil {
		reading, err = c.open.read(ctx)
	}
	if err == nil {
		return reading, nil
	}
	if c.Close(); ctx.Err() != nil {
		err = ctx.Err()
	}
	if password != "" && strings.Contains(err.Error(), password) {
		hidden := errors.New(strings.ReplaceAll(err.Error(), password, "<redacted>"))
		if errors.Is(err, fs.ErrPermission) {
			return reading, refused{hidden}
		}
		err = hidden
	}
	return reading, err
}

// Close gives the connection back to the server.
func (c *Client) Close() {
	if c.open != nil {
		c.open.Close()
		c.open = nil
	}
}

func networkOf(address string) string {
	if strings.HasPrefix(address, "/") {
		return "unix"
	}
	return "tcp"
}

// line is the network connection under a client, which a reading's context can cut.
type line struct {
	address string
	ctx     context.Context // of the reading in progress
	conn    net.Conn
	release func() bool
}

func (l *line) dial() (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(l.ctx, networkOf(l.address), l.address)
	if err == nil {
		l.conn = conn
		l.begin(l.ctx)
	}
	return conn, err
}

// begin makes the end of ctx also end a read that waits, until end is called.
func (l *line) begin(ctx context.Context) {
	l.end()
	if conn := l.conn; conn != nil {
		l.release = context.AfterFunc(ctx, func() { conn.Close() })
	}
	l.ctx = ctx
}

func (l *line) end() {
	if l.release != nil {
		l.release()
	}
}

// refused is a server's refusal of the login.
type refused struct{ error }

func (refused) Is(target error) bool { return target == fs.ErrPermission }

var oneLine = strings.NewReplacer("\n", " ", "\r", " ")

func pair(key, value string) string {
	return fmt.Sprintf("%s = %s\n", oneLine.Replace(key), oneLine.Replace(value))
}
