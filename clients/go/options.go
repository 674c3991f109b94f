package pgbloomfilter

import (
	"errors"
	"log/slog"
	"time"
)

// An Option changes a default of [NewGuard].
type Option func(*settings)

type settings struct {
	maxStaleness, timeout, syncTimeout time.Duration
	logger                             *slog.Logger
}

// WithMaxStaleness says how old a copy may be and still answer false. At the default of 0, no
// committed row is ever denied: each miss waits for a query that began after it. At one second,
// misses cost a query a second, and a row can be denied for a second after its commit.
func WithMaxStaleness(d time.Duration) Option {
	return func(s *settings) { s.maxStaleness = d }
}

// WithTimeout says how long a miss waits before it answers true. The default is one second.
func WithTimeout(d time.Duration) Option {
	return func(s *settings) { s.timeout = d }
}

// WithSyncTimeout says how long the start waits, and how long a query may hang before its
// connection is dropped. Allow for fetching the whole index. The default is 30 seconds.
func WithSyncTimeout(d time.Duration) Option {
	return func(s *settings) { s.syncTimeout = d }
}

// WithLogger says where the guard warns that it can't turn keys away, once for each outage.
// The default is [slog.Default].
func WithLogger(logger *slog.Logger) Option {
	return func(s *settings) { s.logger = logger }
}

func readOptions(options []Option) (settings, error) {
	s := settings{timeout: time.Second, syncTimeout: 30 * time.Second, logger: slog.Default()}
	for _, option := range options {
		option(&s)
	}
	switch {
	case s.maxStaleness < 0:
		return s, errors.New("pgbloomfilter: the staleness must not be negative")
	case min(s.timeout, s.syncTimeout) < time.Millisecond || max(s.timeout, s.syncTimeout) > 24*time.Hour:
		return s, errors.New("pgbloomfilter: a timeout must be from a millisecond to a day")
	case s.logger == nil:
		return s, errors.New("pgbloomfilter: the logger must not be nil")
	}
	return s, nil
}
