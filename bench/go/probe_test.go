// Probes of a million keys, in our client and in bits-and-blooms/bloom. This module of its own
// keeps that peer out of the client's dependencies. Run it with scripts/bench go_client.
package bench

import (
	"encoding/binary"
	"os"
	"strconv"
	"syscall"
	"testing"

	"github.com/bits-and-blooms/bloom/v3"
	"github.com/jackc/pgx/v5"
	"pgbloomfilter"
)

// serverFilter holds the expression for each even n below 2 * keys, so half of all probes hit.
func serverFilter(b *testing.B, expression string, keys int) *pgbloomfilter.Filter {
	conn, err := pgx.Connect(b.Context(), "")
	if err != nil {
		b.Fatal(err)
	}
	defer conn.Close(b.Context())
	var raw []byte
	query := "SELECT bf_agg(" + expression + ", $1::bigint, 0.01) FROM generate_series(0, 2 * $1::bigint - 1, 2) n"
	if err := conn.QueryRow(b.Context(), query, keys).Scan(&raw); err != nil {
		b.Fatal(err)
	}
	filter, err := pgbloomfilter.ParseFilter(raw)
	if err != nil {
		b.Fatal(err)
	}
	return filter
}

func cpuNanoseconds() int64 {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return usage.Utime.Nano() + usage.Stime.Nano()
}

// measure reports the time of all threads, which includes the garbage collector's.
func measure(b *testing.B, name string, keys int, probe func(n int) bool) {
	b.Run(name, func(b *testing.B) {
		before := cpuNanoseconds()
		for n := 0; b.Loop(); n = (n + 1) % (2 * keys) {
			if !probe(n) && n%2 == 0 {
				b.Fatalf("key %d is denied", n)
			}
		}
		b.ReportMetric(float64(cpuNanoseconds()-before)/float64(b.N), "cpu-ns/op")
	})
}

func BenchmarkProbe(b *testing.B) {
	keys, err := strconv.Atoi(os.Getenv("KEYS"))
	if err != nil {
		b.Fatal("KEYS must be the number of keys")
	}
	var buffer [8]byte
	number := func(n int) []byte { return binary.LittleEndian.AppendUint64(buffer[:0], uint64(n)) }
	skus := make([]string, 2*keys)
	peerNumbers, peerTexts := bloom.NewWithEstimates(uint(keys), 0.01), bloom.NewWithEstimates(uint(keys), 0.01)
	for n := range skus {
		skus[n] = "sku-" + strconv.Itoa(n)
		if n%2 == 0 {
			peerNumbers.Add(number(n))
			peerTexts.AddString(skus[n])
		}
	}
	numbers, texts := serverFilter(b, "n", keys), serverFilter(b, "'sku-' || n", keys)

	measure(b, "number", keys, func(n int) bool {
		maybe, err := numbers.MightContain(int64(n))
		return maybe && err == nil
	})
	measure(b, "typed_number", keys, func(n int) bool {
		maybe, err := numbers.MightContainInt64(int64(n))
		return maybe && err == nil
	})
	measure(b, "peer_number", keys, func(n int) bool { return peerNumbers.Test(number(n)) })
	measure(b, "text", keys, func(n int) bool {
		maybe, err := texts.MightContain(skus[n])
		return maybe && err == nil
	})
	measure(b, "typed_text", keys, func(n int) bool {
		maybe, err := texts.MightContainString(skus[n])
		return maybe && err == nil
	})
	measure(b, "peer_text", keys, func(n int) bool { return peerTexts.TestString(skus[n]) })
}
