package dbstatus

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/lib/pq"

	"tunediff/agent/internal/config"
)

const (
	mysqlVariables = `SHOW GLOBAL VARIABLES WHERE Variable_name IN ('max_connections', 'max_user_connections',
		'back_log', 'open_files_limit', 'table_open_cache', 'thread_cache_size', 'thread_handling', 'wait_timeout',
		'interactive_timeout', 'port', 'sync_binlog', 'log_bin', 'innodb_buffer_pool_size', 'innodb_flush_method',
		'innodb_flush_log_at_trx_commit', 'innodb_io_capacity', 'innodb_log_file_size', 'key_buffer_size',
		'sort_buffer_size', 'join_buffer_size', 'read_buffer_size', 'read_rnd_buffer_size', 'thread_stack')`
	mysqlActivity = `SELECT COUNT(*), command FROM information_schema.processlist WHERE id <> CONNECTION_ID() GROUP BY command`

	postgresVariables = `SELECT name, setting FROM pg_settings WHERE name IN ('max_connections', 'port',
		'superuser_reserved_connections', 'reserved_connections', 'shared_buffers', 'work_mem', 'block_size',
		'effective_cache_size', 'synchronous_commit', 'fsync', 'huge_pages', 'max_files_per_process',
		'idle_in_transaction_session_timeout', 'idle_session_timeout') ORDER BY name`
	postgresStatus = `SELECT key, sum(value::numeric)::text FROM pg_stat_database d, json_each_text(row_to_json(d))
		WHERE key IN ('numbackends', 'xact_commit', 'xact_rollback', 'blks_read', 'blks_hit', 'tup_returned',
		'tup_fetched', 'tup_inserted', 'tup_updated', 'tup_deleted', 'deadlocks') GROUP BY key ORDER BY key`
	postgresActivity = `SELECT count(*), coalesce(state, 'unknown') FROM pg_stat_activity
		WHERE datname IS NOT NULL AND pid <> pg_backend_pid() GROUP BY 2`
)

// sqlConn is a pool of one connection.
type sqlConn struct {
	*sql.DB
	line  *line
	query func(*session) (Reading, error)
}

func (c sqlConn) read(ctx context.Context) (Reading, error) {
	c.line.begin(ctx)
	defer c.line.end()
	return c.query(&session{ctx: ctx, db: c.DB})
}

// session runs queries of two columns, until one fails.
type session struct {
	ctx context.Context
	db  *sql.DB
	err error
}

func (s *session) text(query string, line func(first, second string) string) string {
	if s.err != nil {
		return ""
	}
	rows, err := s.db.QueryContext(s.ctx, query)
	if s.err = err; err != nil {
		return ""
	}
	defer rows.Close()
	var text strings.Builder
	for rows.Next() && s.err == nil {
		var first, second sql.NullString
		s.err = rows.Scan(&first, &second)
		text.WriteString(line(first.String, second.String))
	}
	if s.err = cmp.Or(s.err, rows.Err()); s.err != nil {
		return ""
	}
	return text.String()
}

func (s *session) activity(query string) string {
	rows := s.text(query, func(count, name string) string { return count + " " + oneLine.Replace(name) + "\n" })
	if s.err != nil {
		return ""
	}
	return "count name\n" + rows
}

// numericPair leaves out the status values that are text, such as keys and addresses.
func numericPair(key, value string) string {
	if _, err := strconv.ParseFloat(value, 64); err != nil {
		return ""
	}
	return pair(key, value)
}

func connectMySQL(_ context.Context, database config.Database, password string) (connection, error) {
	settings := mysql.NewConfig()
	settings.User, settings.Passwd, settings.Logger = database.User, password, &mysql.NopLogger{}
	settings.Net, settings.Addr = networkOf(database.Address), database.Address
	settings.TLSConfig = strconv.FormatBool(database.TLS)
	connector, err := mysql.NewConnector(settings)
	if err != nil {
		return nil, err
	}
	return sqlConn{sql.OpenDB(connector), new(line), readMySQL}, nil // This driver heeds a context by itself.
}

func readMySQL(s *session) (Reading, error) {
	reading := Reading{
		Status: s.text("SHOW GLOBAL STATUS", numericPair),
		Version: s.text(`SELECT IF(VERSION() LIKE '%MariaDB%', 'mariadb', 'mysql'), SUBSTRING_INDEX(VERSION(), '-', 1)`,
			pair),
		Variables: s.text(mysqlVariables, pair),
		Activity:  s.activity(mysqlActivity),
	}
	const accessDenied, noPasswordAccepted = 1045, 1698
	if problem := (*mysql.MySQLError)(nil); errors.As(s.err, &problem) && (problem.Number == accessDenied || problem.Number == noPasswordAccepted) {
		return reading, refused{s.err}
	}
	return reading, s.err
}

// postgresDialer ignores the address that the driver derives, so that a socket can have any name.
type postgresDialer struct{ dial func() (net.Conn, error) }

func (d postgresDialer) Dial(_, _ string) (net.Conn, error) { return d.dial() }

func (d postgresDialer) DialTimeout(_, _ string, _ time.Duration) (net.Conn, error) { return d.dial() }

func connectPostgreSQL(_ context.Context, database config.Database, password string) (connection, error) {
	host, _, err := net.SplitHostPort(database.Address)
	if err != nil {
		host = path.Dir(database.Address)
	}
	mode := "disable"
	if database.TLS {
		mode = "verify-full"
	}
	quote := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace
	connector, err := pq.NewConnector(fmt.Sprintf("host='%s' user='%s' password='%s' dbname='%s' sslmode=%s application_name=tunediff-agent",
		quote(host), quote(database.User), quote(password), quote(cmp.Or(database.Database, "postgres")), mode))
	if err != nil {
		return nil, err
	}
	line := &line{address: database.Address}
	connector.Dialer(postgresDialer{line.dial})
	return sqlConn{sql.OpenDB(connector), line, readPostgreSQL}, nil
}

func readPostgreSQL(s *session) (Reading, error) {
	reading := Reading{
		Status:    s.text(postgresStatus, numericPair),
		Version:   s.text(`SELECT 'postgresql', split_part(current_setting('server_version'), ' ', 1)`, pair),
		Variables: s.text(postgresVariables, pair),
		Activity:  s.activity(postgresActivity),
	}
	const invalidAuthorization = "28"
	if problem := (*pq.Error)(nil); errors.As(s.err, &problem) && strings.HasPrefix(string(problem.Code), invalidAuthorization) {
		return reading, refused{s.err}
	}
	return reading, s.err
}
