package pgbloomfilter

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// The pause after a failure doubles between these.
const (
	shortestPause = 10 * time.Millisecond
	longestPause  = time.Second
)

var errTimeout = errors.New("the database did not answer in time")

// A Guard follows a filter index. It is safe for concurrent use, so make one for each index.
type Guard struct {
	settings
	index    *index // It belongs to the worker, while there is one.
	lifetime context.Context
	end      context.CancelFunc
	worker   sync.WaitGroup
	shutDown sync.Once

	replica                    atomic.Pointer[replica]
	passed, unsure, turnedAway atomic.Uint64

	mu          sync.Mutex // It covers all that follows.
	running     *round     // There is a worker for as long as this is not nil.
	next        *round
	succeeded   *round // The latest that did.
	pause       time.Duration
	pausedUntil time.Time
	failing     bool
	syncs       uint64
	lastError   error
}

// A round is one try to catch up, which any number of misses share. A goroutine of the guard's
// runs it, so that each of them can stop waiting without harm to the others.
type round struct {
	began   time.Time
	done    chan struct{}
	replica *replica // Once it is done, it has this or an error.
	err     error
}

// Status is the state of a [Guard].
type Status struct {
	Ready      bool          // Its last try to catch up succeeded in time.
	Age        time.Duration // The time since its copy caught up, or 0 if it has none.
	Size       int           // The snapshot's bytes, and 8 for each hash added since.
	Passed     uint64        // Answers of true.
	Unsure     uint64        // Those that were true only because it could not catch up.
	TurnedAway uint64        // Answers of false.
	Syncs      uint64        // Tries to catch up.
	LastError  error         // The latest failure. It stays after the guard has recovered.
}

// NewGuard fetches a copy of the index, whose name is written as in SQL. The context limits only
// this call. The guard opens one connection of its own, with the pool's settings and hooks, and
// takes none of the pool's. Call [Guard.Close] to release it.
//
// What waiting will not mend is an error: a refused login, a wrong name, a missing privilege, or an
// index that lacks recent_keys, is too large to send or has keys that this package does not take.
// If the database is down or hangs, or the index is not ready, the guard starts all the same, and
// answers true until it has caught up.
func NewGuard(ctx context.Context, pool *pgxpool.Pool, name string, options ...Option) (*Guard, error) {
	s, err := readOptions(options)
	if err != nil {
		return nil, err
	}
	if pool == nil {
		return nil, errors.New("pgbloomfilter: the pool must not be nil")
	}
	g := &Guard{settings: s, index: newIndex(pool, name, s.timeout)}
	g.lifetime, g.end = context.WithCancel(context.WithoutCancel(ctx))

	first := g.request(time.Now())
	select {
	case <-first.done:
		if err = first.err; err == nil || isPassing(err) {
			return g, nil
		}
	case <-ctx.Done():
		err = ctx.Err()
	}
	g.Close()
	return nil, fmt.Errorf("pgbloomfilter: can't follow %s: %w", name, err)
}

// MightContain answers true from memory. It answers false, which means that no row has the key,
// only from a copy that is recent enough: otherwise it first asks the database what is new. If
// that fails or takes too long, it answers true.
//
// Its error wraps [ErrKey], or is that of a context which ended while it waited.
func (g *Guard) MightContain(ctx context.Context, key any) (bool, error) {
	oldest := time.Now().Add(-g.maxStaleness)
	var keyError error
	if r := g.replica.Load(); r != nil {
		var maybe bool
		// A wrong key waits like a miss, because the column's type may have changed.
		if maybe, keyError = r.mightContain(key); maybe && keyError == nil || r.asOf.After(oldest) {
			return g.count(maybe, keyError)
		}
	}

	if round := g.request(oldest); round != nil {
		select {
		case <-round.done:
			if round.replica != nil {
				return g.count(round.replica.mightContain(key))
			}
		case <-time.After(g.timeout):
			g.giveUp(round)
		case <-ctx.Done():
			return true, ctx.Err()
		}
	}
	if keyError == nil {
		defer g.unsure.Add(1) // It never gets ahead of passed.
	}
	return g.count(true, keyError)
}

// Status describes the guard. It never waits for the database.
func (g *Guard) Status() Status {
	g.mu.Lock()
	defer g.mu.Unlock()
	s := Status{Unsure: g.unsure.Load(), Passed: g.passed.Load(), TurnedAway: g.turnedAway.Load(),
		Syncs: g.syncs, LastError: g.lastError}
	if r := g.replica.Load(); r != nil {
		s.Ready, s.Age, s.Size = !g.failing && g.lifetime.Err() == nil, time.Since(r.asOf), r.size()
	}
	return s
}

// Close releases the guard's connection. The guard then answers as if the database were down.
func (g *Guard) Close() {
	g.shutDown.Do(func() {
		g.mu.Lock()
		g.end()
		g.mu.Unlock()
		g.worker.Wait()
		select {
		case <-g.index.disconnect():
		case <-time.After(g.timeout):
		}
	})
}

func (g *Guard) count(maybe bool, err error) (bool, error) {
	if !maybe {
		g.turnedAway.Add(1)
	} else if err == nil {
		g.passed.Add(1)
	}
	return maybe, err
}

// request returns a round that begins after oldest, or nil if it is not worth waiting for one.
func (g *Guard) request(oldest time.Time) *round {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now()
	switch {
	case g.succeeded != nil && g.succeeded.began.After(oldest):
		return g.succeeded
	case g.lifetime.Err() != nil || now.Before(g.pausedUntil):
		return nil
	case g.running == nil:
		first := &round{began: now, done: make(chan struct{})}
		g.running = first
		g.worker.Go(func() { g.work(first) })
		return first
	case now.Sub(g.running.began) > g.timeout:
		g.fail(errTimeout)
		return nil
	case g.running.began.After(oldest):
		return g.running
	case g.next == nil:
		g.next = &round{done: make(chan struct{})}
	}
	return g.next
}

func (g *Guard) giveUp(r *round) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if r == g.running || r == g.next {
		g.fail(errTimeout)
	}
}

// fail needs the lock.
func (g *Guard) fail(err error) {
	if !g.failing {
		g.logger.Warn("pgbloomfilter: the guard can't turn keys away", "index", g.index.name, "error", err)
	}
	g.failing, g.lastError = true, err
}

func (g *Guard) work(r *round) {
	for r != nil {
		ctx, cancel := context.WithTimeout(g.lifetime, g.syncTimeout)
		r.replica, r.err = g.index.catchUp(ctx, g.replica.Load())
		cancel()
		r = g.finish(r)
	}
}

// finish wakes those who wait for the round, and begins the next if anyone has asked for one.
func (g *Guard) finish(r *round) *round {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.syncs++
	if r.err == nil {
		if g.failing {
			g.logger.Info("pgbloomfilter: the guard has caught up", "index", g.index.name)
		}
		g.replica.Store(r.replica)
		g.succeeded = r
		g.failing, g.pause, g.pausedUntil = false, 0, time.Time{}
	} else if g.lifetime.Err() == nil {
		g.fail(r.err)
		g.pausedUntil = time.Now().Add(g.pause)
		g.pause = min(max(2*g.pause, shortestPause), longestPause)
	}
	close(r.done)

	g.running, g.next = g.next, nil
	if g.running != nil {
		g.running.began = time.Now()
	}
	return g.running
}
