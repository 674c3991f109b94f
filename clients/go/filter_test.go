package pgbloomfilter

import (
	"bytes"
	"database/sql"
	"database/sql/driver"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/zeebo/xxh3"
)

// A vector is an object of any file in test/vectors.
type vector struct {
	Name, Filter, Family string
	Fields               []string
	Keys, Texts          []struct {
		Key   any
		Hash  string
		Found bool
	}
	Added, Last    int
	FalsePositives []int `json:"false_positives"`
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readVectors(t *testing.T, file string) (vectors []vector) {
	err := json.Unmarshal(must(os.ReadFile("../../test/vectors/"+file)), &vectors)
	if err != nil || len(vectors) == 0 {
		t.Fatalf("%s has no vectors: %v", file, err)
	}
	return vectors
}

func (v vector) raw() []byte {
	return must(hex.DecodeString(v.Filter))
}

// probe also checks that the method for the key's type agrees.
func probe(t *testing.T, filter *Filter, key any) (bool, error) {
	found, err := filter.MightContain(key)
	again, errAgain := found, err
	switch key := key.(type) {
	case int64:
		again, errAgain = filter.MightContainInt64(key)
	case string:
		again, errAgain = filter.MightContainString(key)
	}
	if again != found || (errAgain == nil) != (err == nil) {
		t.Fatalf("%#v gives %v, %v and then %v, %v", key, found, err, again, errAgain)
	}
	return found, err
}

// typed turns a key as SQL spells it into the type that a Go program would have.
func typed(family string, fields []string, key any) any {
	if row, isRow := key.(Row); isRow {
		row = slices.Clone(row)
		for i := range row {
			row[i] = typed(fields[i], nil, row[i])
		}
		return row
	}
	text, isText := key.(string)
	switch {
	case !isText:
		return nil
	case family == "number":
		if n, ok := new(big.Int).SetString(text, 10); ok && n.IsInt64() {
			return n.Int64()
		} else if ok {
			return n
		}
		if n := (pgtype.Numeric{}); n.Scan(text) == nil {
			return n
		}
	case family == "uuid":
		return [16]byte(must(hex.DecodeString(strings.ReplaceAll(text, "-", ""))))
	case family == "bytea":
		return must(hex.DecodeString(text[2:]))
	}
	return text
}

func TestKeyVectors(t *testing.T) {
	taken := []string{"number", "text", "char(n)", "uuid", "bytea", "row"}
	for _, v := range readVectors(t, "keys.json") {
		filter, err := ParseFilter(v.raw())
		families := append(v.Fields, v.Family)
		if i := slices.IndexFunc(families, func(f string) bool { return !slices.Contains(taken, f) }); i >= 0 {
			if !errors.Is(err, ErrFormat) || !strings.Contains(err.Error(), "holds "+families[i]+" keys") {
				t.Errorf("%s: got the error %v", v.Name, err)
			}
			continue
		} else if err != nil {
			t.Fatalf("%s: %v", v.Name, err)
		}

		for _, k := range v.Keys {
			key := typed(v.Family, v.Fields, k.Key)
			hashes, _ := filter.keys.appendHashes(nil, key, 0)
			found, err := probe(t, filter, key)
			if err != nil || found != k.Found || fmt.Sprintf("%016x", hashes) != "["+k.Hash+"]" {
				t.Errorf("%s: %q gives %v, %v and the hashes %x", v.Name, k.Key, found, err, hashes)
			}
		}
		for _, k := range v.Texts {
			found, err := probe(t, filter, k.Key)
			text, isText := k.Key.(string)
			mayRefuse := isText && (v.Family == "row" || v.Family == "bytea" && !isASCII(text))
			if err != nil && !mayRefuse || found != (k.Found || err != nil) {
				t.Errorf("%s: the text %q gives %v, %v", v.Name, k.Key, found, err)
			}
		}
	}
}

func TestFilterVectors(t *testing.T) {
	for _, v := range readVectors(t, "filters.json") {
		raw := v.raw()
		filters := []*Filter{must(ParseFilter(raw)), must(ParseFilter([]byte(`\x` + v.Filter + "\n")))}
		clear(raw)
		for _, filter := range filters {
			for key := 1; key <= v.Last; key++ {
				_, isFalsePositive := slices.BinarySearch(v.FalsePositives, key)
				if found := must(probe(t, filter, int64(key))); found != (key <= v.Added || isFalsePositive) {
					t.Fatalf("%s: %d gives %v", v.Name, key, found)
				}
			}
		}
	}
}

func TestForeignFilters(t *testing.T) {
	for _, v := range readVectors(t, "foreign.json") {
		if _, err := ParseFilter(v.raw()); !errors.Is(err, ErrFormat) || !strings.Contains(err.Error(), "bf_export") {
			t.Errorf("%s: got the error %v", v.Name, err)
		}
	}
}

func sealed(data []byte) []byte {
	return littleEndian.AppendUint64(bytes.Clone(data), xxh3.Hash(data))
}

func TestDamage(t *testing.T) {
	for _, v := range readVectors(t, "filters.json") {
		raw := v.raw()
		data := raw[:len(raw)-checksumBytes]
		altered := bytes.Clone(raw)
		altered[len(raw)/2] ^= 1
		for i, bad := range [][]byte{nil, []byte(`\xbfz`), altered, raw[:len(raw)-1], sealed(data[:48-1]),
			sealed(data[:len(data)-8]), sealed(slices.Concat(data, make([]byte, 24)))} {
			if _, err := ParseFilter(bad); !errors.Is(err, ErrFormat) {
				t.Errorf("%s: damage %d gives the error %v", v.Name, i, err)
			}
		}

		// Under a right checksum, no head may lead a probe outside the tables.
		for i := range min(len(data), 72) {
			for _, flip := range []byte{0x01, 0x04, 0x80} {
				data[i] ^= flip
				if filter, err := readFilter(sealed(data)); err == nil {
					for hash := range uint64(8) {
						filter.has(^(hash << 61))
					}
				}
				data[i] ^= flip
			}
		}
	}
}

type (
	productID int32
	sku       string
	colour    string
	uuid      [16]byte
	swapped   [16]byte
)

func (c colour) String() string { return "colour " + string(c) }

func (u uuid) Value() (driver.Value, error) { return hex.EncodeToString(u[:]), nil }

func (s swapped) Value() (driver.Value, error) { return slices.Concat(s[8:], s[:8]), nil }

func TestGoTypes(t *testing.T) {
	number, text, id := 42, "abc", uuid{15: 1}
	fortyTwo := "\x2a\x00\x00\x00\x00\x00\x00\x00"
	for _, c := range []struct {
		family family
		bytes  string
		keys   []any
	}{
		{familyNumber, fortyTwo, []any{int8(42), uint(42), productID(42), &number, big.NewInt(42), "420e-1",
			json.Number("42"), sql.NullInt64{Int64: 42, Valid: true}, pgtype.Int4{Int32: 42, Valid: true}}},
		{familyNumber, "numeric:9223372036854775808", []any{uint64(1 << 63), "9223372036854775808.0"}},
		{familyNumber, "numeric:-0.015", []any{"-.0150", "-15E-3", pgtype.Numeric{Int: big.NewInt(-15), Exp: -3, Valid: true}}},
		{familyText, "abc", []any{sku("abc"), &text, pgtype.Text{String: "abc", Valid: true}}},
		{familyText, "\xff", []any{"\xff"}},
		{familyUUID, string(id[:]), []any{id, &id, swapped{7: 1}, [16]byte(id), pgtype.UUID{Bytes: id, Valid: true}}},
		{familyBytea, "abc", []any{[3]byte{'a', 'b', 'c'}, json.RawMessage("abc"), `\x61 6263`}},
		{familyBytea, "", []any{[]byte{}, "", `\x`}},
	} {
		for _, key := range c.keys {
			if usual, other, err := c.family.read(nil, key); string(usual) != c.bytes || other != nil || err != nil {
				t.Errorf("%v: %#v gives %q, %q, %v", c.family, key, usual, other, err)
			}
		}
	}
}

func TestWrongKeys(t *testing.T) {
	nine := slices.Repeat([]family{familyBytea}, 9)
	for _, c := range []struct {
		keyType
		keys []any
	}{
		{keyType{}, nil},
		{keyType{family: familyNumber}, []any{42.0, true, []byte("42"), Row{42}, "", ".", "4 2", "0x2a", "1e", "-nan",
			"1e131072", "1e-16384", "1e99999999999999999999", "1e-99999999999999999999"}},
		{keyType{family: familyText}, []any{int64(42), uint64(1 << 63), big.NewInt(1), []byte("a"), colour("red"), struct{}{}}},
		{keyType{family: familyUUID}, []any{42, "cafe", [15]byte{}, make([]byte, 16), "{" + strings.Repeat("0", 32)}},
		{keyType{family: familyBytea}, []any{42, `a\b`, `\xabc`, `\x6 1`, "é", uuid{}}},
		{keyType{familyRow, []family{familyNumber, familyText}}, []any{42, Row{42}, Row{42, 42}, Row{1, "a", 2}}},
		{keyType{familyRow, nine}, []any{slices.Repeat(Row{"ab"}, 9)}},
	} {
		for _, key := range append(c.keys, nil, (*int)(nil), (*big.Int)(nil), []byte(nil), pgtype.Text{}) {
			if maybe, err := probe(t, &Filter{keys: c.keyType}, key); !maybe || !errors.Is(err, ErrKey) {
				t.Errorf("%v: %#v gives %v, %v", c.family, key, maybe, err)
			}
		}
	}
}
