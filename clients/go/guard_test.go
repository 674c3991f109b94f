package pgbloomfilter

// These tests cover what only this client has. Those that all clients share are in test/guards.
// They need a throwaway server, which scripts/test go_client starts.

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

var patient = []Option{WithTimeout(time.Hour), WithSyncTimeout(time.Hour), WithLogger(slog.New(slog.DiscardHandler))}

// newDatabase has the index shop.known, with the key "a". It returns the settings for a pool.
func newDatabase(t *testing.T, options string) *pgxpool.Config {
	if os.Getenv("BLOOMFILTER_THROWAWAY_SERVER") == "" {
		t.Skip("run scripts/test go_client")
	}
	name := strings.ToLower(t.Name())
	must(newPool(t, must(pgxpool.ParseConfig(""))).Exec(t.Context(), "CREATE DATABASE "+name+" TEMPLATE template0 "+options))
	config := must(pgxpool.ParseConfig("dbname=" + name))
	must(newPool(t, config).Exec(t.Context(), `
		CREATE EXTENSION bloomfilter;
		CREATE SCHEMA shop;
		CREATE TABLE shop.products AS SELECT 'a' AS sku;
		CREATE INDEX known ON shop.products USING bloomfilter (sku) WITH (recent_keys = 1024)`))
	return config
}

func newPool(t *testing.T, config *pgxpool.Config) *pgxpool.Pool {
	pool := must(pgxpool.NewWithConfig(t.Context(), config.Copy()))
	t.Cleanup(pool.Close)
	return pool
}

func expect(t *testing.T, guard *Guard, key any, want bool) {
	t.Helper()
	if got, err := guard.MightContain(t.Context(), key); got != want || err != nil {
		t.Errorf("%q gives %v, %v; the status is %+v", key, got, err, guard.Status())
	}
}

func TestOwnConnection(t *testing.T) {
	config, closed := newDatabase(t, ""), make(chan bool, 2)
	config.MaxConns = 1
	config.AfterConnect = func(ctx context.Context, c *pgx.Conn) error {
		_, err := c.Exec(ctx, "SET search_path = shop")
		return err
	}
	config.BeforeClose = func(*pgx.Conn) { closed <- true }
	pool := newPool(t, config)
	defer must(pool.Acquire(t.Context())).Release()

	start, cancel := context.WithCancel(t.Context())
	guard := must(NewGuard(start, pool, "known", patient...))
	cancel()
	expect(t, guard, "b", false)

	guard.Close()
	guard.Close()
	expect(t, guard, "b", true)
	if len(closed) != 1 || guard.Status().Ready {
		t.Errorf("%d connections were closed, and the status is %+v", len(closed), guard.Status())
	}
}

func TestContexts(t *testing.T) {
	pool := newPool(t, newDatabase(t, ""))
	guard := must(NewGuard(t.Context(), pool, "shop.known", patient...))
	defer guard.Close()
	blocker := must(pool.Begin(t.Context()))
	defer blocker.Rollback(t.Context())
	must(blocker.Exec(t.Context(), "REINDEX INDEX shop.known"))

	brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if maybe, err := guard.MightContain(brief, "b"); !maybe || err != context.DeadlineExceeded {
		t.Errorf("a miss gives %v, %v", maybe, err)
	}
	if _, err := NewGuard(brief, pool, "shop.known", patient...); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the start gives %v", err)
	}

	blocker.Rollback(t.Context())
	expect(t, guard, "b", false)
	if err := guard.Status().LastError; err != nil {
		t.Errorf("a caller's context ended the shared query: %v", err)
	}
}

// A miss may find its copy too old, and ask for a round only after another has ended.
func TestLateRequestSharesAFinishedRound(t *testing.T) {
	pool := newPool(t, newDatabase(t, ""))
	oldest := time.Now().Add(-time.Second)
	guard := must(NewGuard(t.Context(), pool, "shop.known", patient...))
	defer guard.Close()
	round := guard.request(oldest)
	<-round.done
	if syncs := guard.Status().Syncs; round.replica == nil || syncs != 1 {
		t.Errorf("it took %d syncs, and gives %v", syncs, round.err)
	}
}

// Unless it is told otherwise, pgx leaves client_encoding as the database's.
func TestClientEncoding(t *testing.T) {
	config := newDatabase(t, "ENCODING LATIN1")
	pool := newPool(t, config)
	must(pool.Exec(t.Context(), "INSERT INTO shop.products VALUES ($1)", "é"))
	guard := must(NewGuard(t.Context(), pool, "shop.known", patient...))
	defer guard.Close()
	expect(t, guard, "é", true)
	expect(t, guard, "b", false)

	config.ConnConfig.RuntimeParams["client_encoding"] = "UTF8"
	exact := must(NewGuard(t.Context(), newPool(t, config), "shop.known", patient...))
	defer exact.Close()
	expect(t, exact, "é", false)
	expect(t, exact, "Ã©", true)
}

func TestWrongOptions(t *testing.T) {
	// The second is what a caller who thinks in seconds would write.
	for i, option := range []Option{WithMaxStaleness(-1), WithTimeout(5), WithSyncTimeout(0), WithLogger(nil)} {
		if _, err := readOptions([]Option{option}); err == nil {
			t.Errorf("option %d is accepted", i)
		}
	}
}
