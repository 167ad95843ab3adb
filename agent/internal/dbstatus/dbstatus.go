// Package dbstatus reads a database server's counters and tuning settings. It never reads data or statements.
package dbstatus

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"strings"

	"tunediff/agent/internal/config"
)

// Reading is one look at a server. Its texts are members of a bundle, and empty where they could not be read.
type Reading struct {
	Version, Status, Variables, Activity string
}

// Read connects, reads and disconnects, so that it holds none of the server's connections between readings.
// A refused login is an fs.ErrPermission.
func Read(ctx context.Context, database config.Database) (Reading, error) {
	password, err := database.Secret()
	if err != nil {
		return Reading{}, err
	}
	read := map[string]func(context.Context, config.Database, string) (Reading, error){
		"mysql": readMySQL, "mariadb": readMySQL, "postgresql": readPostgreSQL, "redis": readRedis,
	}[database.Kind]
	reading, err := read(ctx, database, password)
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	if err != nil && password != "" && strings.Contains(err.Error(), password) {
		err = errors.New(strings.ReplaceAll(err.Error(), password, "<redacted>"))
	}
	return reading, err
}

func networkOf(address string) string {
	if strings.HasPrefix(address, "/") {
		return "unix"
	}
	return "tcp"
}

// dial connects until ctx ends, which also ends a read that waits.
func dial(ctx context.Context, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, networkOf(address), address)
	if err == nil {
		context.AfterFunc(ctx, func() { conn.Close() })
	}
	return conn, err
}

// refused is a server's refusal of the login.
type refused struct{ error }

func (refused) Is(target error) bool { return target == fs.ErrPermission }

var oneLine = strings.NewReplacer("\n", " ", "\r", " ")

func pair(key, value string) string {
	return fmt.Sprintf("%s = %s\n", oneLine.Replace(key), oneLine.Replace(value))
}
