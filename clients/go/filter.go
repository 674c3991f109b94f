// Package pgbloomfilter turns away requests for missing keys before they reach PostgreSQL.
//
// A [Guard] keeps a copy of an index of the bloomfilter extension in step with its table, and a
// [Filter] probes any filter's bytes. False means that the key is not there. True means that it
// may be, and comes with every error too.
//
// # Keys
//
// A key must be of the filter's family:
//
//   - number: any integer, a *big.Int, or a string that spells a decimal number
//   - text, char(n): a string
//   - uuid: a [16]byte, or a string that spells a uuid
//   - bytea: a slice or an array of bytes, or a string as the server would read it
//   - row: a [Row] of those
//
// A type defined from one of these, a pointer to one, and a [database/sql/driver.Valuer] that
// gives one will do as well.
package pgbloomfilter

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"
)

// ErrFormat is wrapped by the error for bytes that are no filter which this package can read.
var ErrFormat = errors.New("pgbloomfilter: can't read the filter")

const (
	kindBloom    = 1
	kindCounting = 2
	kindCuckoo   = 3

	checksumBytes    = 8
	maxLayers        = 4096
	maxSparseEntries = 4096
)

var littleEndian = binary.LittleEndian

// head and layerRecord are laid out as docs/format.md says.
type head struct {
	Magic, Version, Kind, Library, CounterBits, Form, Family, Fields uint8

	Seed, Capacity uint64
	_              [12]byte
	Layers         uint16
	KeyEncoding    uint16
	Entries        uint64
}

type layerRecord struct {
	Blocks, _          uint64
	BlockLog, CellBits uint8
	Hashes             uint16
	Reserved           uint32
}

// A Filter is a bf, cbf or cf in the extension's native format. It is safe for concurrent use.
type Filter struct {
	keys   keyType
	seed   uint64
	tables []table
	size   int
}

// ParseFilter reads a filter as pgx returns it, with or without a cast to bytea.
// It keeps no reference to raw.
func ParseFilter(raw []byte) (*Filter, error) {
	digits, isText := bytes.CutPrefix(bytes.TrimSpace(raw), []byte(`\x`))
	if !isText {
		return readFilter(raw)
	}
	decoded, err := hex.AppendDecode(nil, digits)
	if err != nil {
		return nil, unreadable(`its text is not \x and hex digits`)
	}
	return readFilter(decoded)
}

// MightContain gives the server's answer: false means that the key is not in the filter.
// Its only error wraps [ErrKey].
func (f *Filter) MightContain(key any) (bool, error) {
	var room [1]uint64
	hashes, err := f.keys.appendHashes(room[:0], key, f.seed)
	return err != nil || slices.ContainsFunc(hashes, f.has), err
}

// MightContainInt64 is [Filter.MightContain] for tight loops: a filter of numbers allocates nothing.
func (f *Filter) MightContainInt64(key int64) (bool, error) {
	if f.keys.family != familyNumber {
		return f.MightContain(key)
	}
	var data [8]byte
	littleEndian.PutUint64(data[:], uint64(key))
	return f.has(xxh3.HashSeed(data[:], f.seed)), nil
}

// MightContainString is [Filter.MightContain] for tight loops: a filter of text allocates nothing.
func (f *Filter) MightContainString(key string) (bool, error) {
	if f.keys.family != familyText {
		return f.MightContain(key)
	}
	return f.has(xxh3.HashStringSeed(key, f.seed)), nil
}

func (f *Filter) has(hash uint64) bool {
	for _, t := range f.tables {
		if t.has(hash) {
			return true
		}
	}
	return false
}

func unreadable(format string, values ...any) error {
	return fmt.Errorf("%w: %s", ErrFormat, fmt.Sprintf(format, values...))
}

func readFilter(raw []byte) (*Filter, error) {
	var h head
	data := raw[:max(len(raw)-checksumBytes, 0)]
	headBytes, err := binary.Decode(data, littleEndian, &h)
	switch {
	case err != nil:
		return nil, unreadable("it is too short")
	case h.Magic != 0xBF:
		return nil, unreadable("it does not begin as a filter does")
	case h.Version != 1:
		return nil, unreadable("format version %d is unknown; upgrade pgbloomfilter", h.Version)
	case xxh3.Hash(data) != littleEndian.Uint64(raw[len(data):]):
		return nil, unreadable("its checksum does not match, so it was cut short or altered")
	}
	if err := h.check(); err != nil {
		return nil, err
	}

	rest := bytes.NewBuffer(data[headBytes:])
	fields, records := make([]family, h.Fields), make([]layerRecord, h.Layers)
	if binary.Read(rest, littleEndian, fields) != nil || binary.Read(rest, littleEndian, records) != nil {
		return nil, unreadable("it is shorter than its head says")
	}
	keys, err := readKeyType(family(h.Family), fields)
	if err != nil {
		return nil, err
	}
	if keys.family == familyUnknown && (h.isDense() || h.Entries > 0) {
		return nil, unreadable("it has keys but no key family")
	}
	tables, err := h.readTables(records, rest.Bytes())
	if err != nil {
		return nil, err
	}
	return &Filter{keys: keys, seed: h.Seed, tables: tables, size: len(raw)}, nil
}

func (h *head) isDense() bool {
	return h.Form == 1
}

func (h *head) check() error {
	kindIsKnown := (h.Kind == kindBloom || h.Kind == kindCuckoo) && h.CounterBits == 0 ||
		h.Kind == kindCounting && slices.Contains([]uint8{4, 8, 16}, h.CounterBits)
	fewest, most := uint16(1), uint16(1)
	if h.Capacity == 0 {
		fewest, most = 0, 0
	} else if h.isDense() && h.Kind == kindBloom {
		most = maxLayers
	}

	switch {
	case h.Library != 0:
		return unreadable("it has another library's format; give bf_export(f) to that library")
	case !kindIsKnown || h.Form > 1 || h.KeyEncoding != 0:
		return unreadable("it uses an unknown feature; upgrade pgbloomfilter")
	case h.Layers < fewest || h.Layers > most || h.isDense() && h.Layers == 0:
		return unreadable("its layers do not fit its shape")
	case !h.isDense() && h.Layers > 0 && h.Entries > maxSparseEntries:
		return unreadable("it has too many keys for its form")
	}
	return nil
}

func (h *head) allows(r layerRecord) bool {
	if r.Blocks == 0 || r.Reserved != 0 {
		return false
	}
	if h.Kind == kindCuckoo {
		return r.Blocks%2 == 0 && r.BlockLog == 2 && r.Hashes == 2 && 8 <= r.CellBits && r.CellBits <= 48
	}
	return 9 <= r.BlockLog && r.BlockLog <= 12 && 1 <= r.Hashes && r.Hashes <= 64 &&
		r.CellBits == max(h.CounterBits, 1)
}

func (h *head) readTables(records []layerRecord, body []byte) ([]table, error) {
	wrongLength := unreadable("its length contradicts its head")
	var tables []table
	var shape geometry
	for _, r := range records {
		if !h.allows(r) {
			return nil, unreadable("it describes an impossible table")
		}
		shape = geometry{r.Blocks, uint64(r.BlockLog), uint64(r.CellBits), int(r.Hashes)}
		if !h.isDense() {
			break
		}
		// This test comes first, since the size could overflow.
		if shape.blocks > uint64(len(body))*8/shape.blockBits() {
			return nil, wrongLength
		}
		size := (shape.blocks*shape.blockBits() + 63) / 64 * 8
		if h.Kind == kindCuckoo {
			size += 8
		}
		if size > uint64(len(body)) {
			return nil, wrongLength
		}
		// A large copy is aligned, so that a block of 512 bits lies in one cache line.
		if cells := bytes.Clone(body[:size]); h.Kind == kindCuckoo {
			tables = append(tables, &denseCuckoo{shape, cells})
		} else {
			tables = append(tables, &denseBloom{shape, cells})
		}
		body = body[size:]
	}

	entryBytes := 12
	if h.Kind == kindBloom {
		entryBytes = 8
	}
	if len(body)%entryBytes != 0 || uint64(len(body)/entryBytes) != h.Entries {
		return nil, wrongLength
	}
	if h.isDense() {
		return tables, nil // Its tally only counts repeats of what the table holds.
	}

	tally := make(hashSet, h.Entries)
	for entry := range slices.Chunk(body, entryBytes) {
		tally[littleEndian.Uint64(entry)] = struct{}{}
	}
	switch {
	case h.Layers == 0:
		return []table{tally}, nil
	case h.Kind == kindCuckoo:
		return []table{&sparseCuckoo{shape, tally}}, nil
	default:
		return []table{newSparseBloom(shape, tally)}, nil
	}
}
