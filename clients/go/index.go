package pgbloomfilter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const findSchemaSQL = `
	SELECT n.nspname FROM pg_catalog.pg_extension e, pg_catalog.pg_namespace n
	WHERE e.extname OPERATOR(pg_catalog.=) 'bloomfilter'
	  AND n.oid OPERATOR(pg_catalog.=) e.extnamespace`

// A backend that waits for a lock would not notice that we gave up. The last CASE sets its
// limit before the call, and for this statement alone, as a pooler requires.
// Of the types that can be keys, only name and its domains are 64 bytes long.
const syncSQL = `
	SELECT token, CASE WHEN token IS NOT NULL THEN snapshot::pg_catalog.bytea END, added,
		CASE WHEN snapshot IS NOT NULL THEN ARRAY(
			SELECT attnum FROM pg_catalog.pg_attribute
			WHERE attrelid OPERATOR(pg_catalog.=) pg_catalog.to_regclass($1::pg_catalog.text)
			  AND attlen OPERATOR(pg_catalog.=) 64) END,
		pg_catalog.getdatabaseencoding(), pg_catalog.pg_client_encoding()
	FROM %s.bloom_sync(
		CASE WHEN pg_catalog.set_config('lock_timeout', $2, true) IS NOT NULL
			 THEN $1::pg_catalog.text END,
		pg_catalog.decode($3, 'hex'))`

// An index fetches replicas, for one goroutine at a time. See docs/following.md.
//
// It has a pool of one connection, with the settings and hooks of the application's. From that
// pool itself, each Acquire that gave up on a hung server would keep a slot for minutes.
type index struct {
	name        string
	lockTimeout time.Duration
	config      *pgxpool.Config

	pool   *pgxpool.Pool // Nil until it is needed.
	schema string        // That of the extension, or empty until it is needed.
}

func newIndex(application *pgxpool.Pool, name string, lockTimeout time.Duration) *index {
	config := application.Config()
	config.MaxConns, config.MinConns, config.MinIdleConns = 1, 0, 0
	return &index{name: name, lockTimeout: lockTimeout, config: config}
}

// catchUp returns a later replica than old, which may be nil.
func (x *index) catchUp(ctx context.Context, old *replica) (*replica, error) {
	fresh, err := x.fetch(ctx, old)
	if err != nil {
		x.schema = "" // The extension may have moved.
		if ctx.Err() != nil {
			x.disconnect()
		}
	}
	return fresh, err
}

func (x *index) fetch(ctx context.Context, old *replica) (*replica, error) {
	fresh := replica{asOf: time.Now()}
	if x.schema == "" {
		err := x.queryRow(ctx, findSchemaSQL, nil, &x.schema)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil, errors.New("the database lacks the extension bloomfilter")
		} else if err != nil {
			return nil, err
		}
	}

	var token, snapshot []byte
	var added []int64
	if old != nil {
		token = fmt.Appendf(nil, "%x", old.token)
	}
	lockTimeout := fmt.Appendf(nil, "%dms", x.lockTimeout.Milliseconds())
	err := x.queryRow(ctx, fmt.Sprintf(syncSQL, pgx.Identifier{x.schema}.Sanitize()),
		[][]byte{[]byte(x.name), lockTimeout, token},
		&fresh.token, &snapshot, &added, &fresh.nameColumns, &fresh.serverEncoding, &fresh.clientEncoding)

	switch {
	case err != nil:
		return nil, err
	case fresh.token == nil:
		return nil, errors.New("the index lacks the option recent_keys; " +
			"use ALTER INDEX ... SET (recent_keys = 65536) and REINDEX, for each partition too")
	case snapshot != nil || old == nil:
		if fresh.snapshot, err = readFilter(snapshot); err != nil {
			return nil, err
		}
		fresh.added = &addedHashes{set: hashSet{}}
	default:
		fresh.snapshot, fresh.added, fresh.nameColumns = old.snapshot, old.added, old.nameColumns
		fresh.added.add(added)
	}
	return &fresh, nil
}

// queryRow prepares no statement, since a pooler may send the next one to another backend.
// Of pgx's own modes, none does that in one round trip and with binary results.
func (x *index) queryRow(ctx context.Context, sql string, arguments [][]byte, results ...any) (err error) {
	if x.pool == nil {
		if x.pool, err = pgxpool.NewWithConfig(ctx, x.config); err != nil {
			return err
		}
	}
	return x.pool.AcquireFunc(ctx, func(c *pgxpool.Conn) error {
		reader := c.Conn().PgConn().ExecParams(ctx, sql, arguments, nil, nil, []int16{pgx.BinaryFormatCode})
		_, err := pgx.CollectOneRow(pgx.RowsFromResultReader(c.Conn().TypeMap(), reader),
			func(row pgx.CollectableRow) (any, error) { return nil, row.Scan(results...) })
		return err
	})
}

// disconnect does not wait, since pgx gives a hung server many seconds to say goodbye.
// It closes the channel when all is done.
func (x *index) disconnect() <-chan struct{} {
	pool, done := x.pool, make(chan struct{})
	x.pool = nil
	go func() {
		defer close(done)
		if pool != nil {
			pool.Close()
		}
	}()
	return done
}

// PgBouncer has one SQLSTATE for all its errors, so only the words tell an outage from a refusal.
// A role or a database may have such words in its name.
var (
	poolerOutage = regexp.MustCompile(`timeout|try again|cannot connect|no more connections|server_login_retry`)
	poolerNames  = regexp.MustCompile(`"[^"]*"|no such \w+: .*`)
)

// isPassing reports whether waiting may mend an error.
func isPassing(err error) bool {
	var server *pgconn.PgError
	if errors.As(err, &server) {
		if server.Code == "08P01" && errors.As(err, new(*pgconn.ConnectError)) {
			return poolerOutage.MatchString(poolerNames.ReplaceAllString(server.Message, ""))
		}
		// These are the classes of connections, conflicts, resources, states and shutdowns.
		return slices.Contains([]string{"08", "40", "53", "55", "57"}, fmt.Sprintf("%.2s", server.Code))
	}
	outages := []error{io.EOF, io.ErrUnexpectedEOF, pgconn.ErrConnClosed,
		pgconn.ErrReadOnlyConnection, pgconn.ErrStandbyConnection}
	return errors.As(err, new(net.Error)) ||
		slices.ContainsFunc(outages, func(each error) bool { return errors.Is(err, each) })
}
