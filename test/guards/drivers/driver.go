// The driver of the Go client. ../README.md has the protocol.
package main

import (
	"bufio"
	"context"
	"encoding/hex"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"pgbloomfilter"
)

type client struct {
	pool  *pgxpool.Pool
	guard *pgbloomfilter.Guard
}

var clients sync.Map

// must is for what only a faulty request can break.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(ctx context.Context, name string, args []string) error {
	port, database, user, password, index := args[0], args[1], args[2], args[3], args[4]
	staleness, timeout := must(time.ParseDuration(args[5]+"s")), must(time.ParseDuration(args[6]+"s"))
	address := url.URL{Scheme: "postgres", User: url.UserPassword(user, password), Host: "127.0.0.1:" + port,
		Path: database, RawQuery: "sslmode=disable&client_encoding=UTF8&pool_max_conns=2"}
	pool := must(pgxpool.New(ctx, address.String()))
	guard, err := pgbloomfilter.NewGuard(ctx, pool, index, pgbloomfilter.WithMaxStaleness(staleness),
		pgbloomfilter.WithTimeout(timeout), pgbloomfilter.WithSyncTimeout(timeout))
	if err != nil {
		pool.Close()
		return err
	}
	clients.Store(name, client{pool, guard})
	return nil
}

func readKey(fields []string) any {
	row := make(pgbloomfilter.Row, len(fields))
	for i, field := range fields {
		switch kind, text, _ := strings.Cut(field, ":"); kind {
		case "i":
			row[i] = must(strconv.ParseInt(text, 10, 64))
		case "s":
			row[i] = text
		case "x":
			row[i] = must(hex.DecodeString(text))
		}
	}
	if len(row) == 1 {
		return row[0]
	}
	return row
}

func (c client) count(ctx context.Context, threads, first, last int) int64 {
	var found atomic.Int64
	var group sync.WaitGroup
	for thread := range threads {
		group.Go(func() {
			for key := first + thread; key <= last; key += threads {
				if must(c.guard.MightContain(ctx, key)) {
					found.Add(1)
				}
			}
		})
	}
	group.Wait()
	return found.Load()
}

func (c client) status() []any {
	s := c.guard.Status()
	var age, lastError any = "", ""
	if s.Size > 0 {
		age = s.Age.Seconds()
	}
	if s.LastError != nil {
		lastError = s.LastError
	}
	return []any{s.Ready, s.Passed, s.TurnedAway, s.Unsure, s.Syncs, s.Size, age, lastError}
}

func serve(ctx context.Context, request, name string, args []string) ([]any, error) {
	if request == "open" {
		return nil, open(ctx, name, args)
	}
	value, _ := clients.Load(name)
	c := value.(client)
	switch request {
	case "has":
		maybe, err := c.guard.MightContain(ctx, readKey(args))
		return []any{maybe}, err
	case "count":
		number := func(i int) int { return must(strconv.Atoi(args[i])) }
		return []any{c.count(ctx, number(0), number(1), number(2))}, nil
	case "status":
		return c.status(), nil
	case "query":
		_, err := c.pool.Exec(ctx, "SELECT 1")
		return nil, err
	case "close":
		c.guard.Close()
		c.pool.Close()
		return nil, nil
	}
	panic("unknown request " + request)
}

func main() {
	var output sync.Mutex
	oneLine := strings.NewReplacer("\n", " ", "\t", " ")
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		fields := strings.Split(input.Text(), "\t")
		go func() {
			reply := fields[0] + "\tok"
			values, err := serve(context.Background(), fields[1], fields[2], fields[3:])
			if err != nil {
				reply, values = fields[0]+"\terror", []any{err}
			}
			for _, value := range values {
				reply += "\t" + oneLine.Replace(fmt.Sprint(value))
			}
			output.Lock()
			defer output.Unlock()
			fmt.Println(reply)
		}()
	}
}
