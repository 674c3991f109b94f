package pgbloomfilter

// This file turns a key into the bytes that docs/format.md gives for it. Where the server
// might read a key in another way than we do, it is refused.

import (
	"bytes"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
)

// ErrKey is wrapped by the error for a key that is not of the filter's family.
var ErrKey = errors.New("pgbloomfilter: wrong key")

// A Row is a key of several fields, such as that of an index on two columns. A nil field is NULL.
type Row = []any

type family uint8

const (
	familyUnknown family = 0
	familyNumber  family = 1
	familyText    family = 2
	familyChar    family = 3
	familyUUID    family = 4
	familyBytea   family = 5
	familyRow     family = 14

	maxFields          = 32
	maxAmbiguousFields = 8
	nullField          = math.MaxUint32

	// The limits of numeric.
	maxWholeDigits    = 131072
	maxFractionDigits = 16383

	whiteSpace = " \t\n\r\f\v"
)

var familyNames = [...]string{"unknown", "number", "text", "char(n)", "uuid", "bytea", "boolean",
	"date", "timestamp", "timestamptz", "inet", "macaddr", "real", "double precision", "row",
	"time", "timetz", "interval", "macaddr8", "jsonb"}

func (f family) String() string {
	if int(f) < len(familyNames) {
		return familyNames[f]
	}
	return "family " + strconv.Itoa(int(f))
}

type keyType struct {
	family family
	fields []family // Those of a row.
}

func readKeyType(f family, fields []family) (keyType, error) {
	scalars := fields
	switch {
	case len(fields) > maxFields || len(fields) > 0 && f != familyRow:
		return keyType{}, unreadable("its key type is impossible")
	case len(fields) == 0 && (f == familyUnknown || f == familyRow):
		return keyType{}, nil
	case len(fields) == 0:
		scalars = []family{f}
	}
	for _, each := range scalars {
		if each < familyNumber || each > familyBytea {
			return keyType{}, unreadable("it holds %v keys, and this package takes only "+
				"number, text, char(n), uuid and bytea keys, and rows of those", each)
		}
	}
	return keyType{f, fields}, nil
}

// appendHashes appends a hash for each reading of the key.
func (t *keyType) appendHashes(hashes []uint64, key any, seed uint64) ([]uint64, error) {
	if text, isText := key.(string); isText && t.family == familyText {
		return append(hashes, xxh3.HashStringSeed(text, seed)), nil // This spares a copy.
	}
	if t.family == familyRow {
		readings, err := rowReadings(t.fields, key)
		for _, reading := range readings {
			hashes = append(hashes, xxh3.HashSeed(reading, seed))
		}
		return hashes, t.explain(key, err)
	}
	var room [32]byte
	usual, other, err := t.family.read(room[:0], key)
	if other != nil {
		hashes = append(hashes, xxh3.HashSeed(other, seed))
	}
	return append(hashes, xxh3.HashSeed(usual, seed)), t.explain(key, err)
}

func (t *keyType) explain(key any, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: the filter holds %v keys, and can't take this %T: %v", ErrKey, t.family, key, err)
}

func rowReadings(fields []family, key any) ([][]byte, error) {
	row, _ := key.(Row)
	if len(row) != len(fields) {
		return nil, fmt.Errorf("pass a Row of %v", fields)
	}
	readings := [][]byte{nil}
	for i, f := range fields {
		usual, other, err := f.read(nil, row[i])
		if err != nil && err != errNull {
			return nil, fmt.Errorf("field %d, of %v: %w", i+1, f, err)
		}
		if other != nil && len(readings) == 1<<maxAmbiguousFields {
			return nil, fmt.Errorf("at most %d fields can be bare hex; pass bytes", maxAmbiguousFields)
		}
		for j, start := range readings {
			if other != nil {
				readings = append(readings, appendField(slices.Clone(start), other))
			}
			if err == errNull {
				readings[j] = littleEndian.AppendUint32(start, nullField)
			} else {
				readings[j] = appendField(start, usual)
			}
		}
	}
	return readings, nil
}

func appendField(row, field []byte) []byte {
	return append(littleEndian.AppendUint32(row, uint32(len(field))), field...)
}

var errNull = errors.New("NULL is not a key")

// read returns the bytes of a key that is no row, and those of its other reading if it has one.
// It may use room, which is empty.
func (f family) read(room []byte, key any) (usual, other []byte, err error) {
	value, err := f.plain(key)
	if err != nil && f != familyUnknown {
		return nil, nil, err
	}
	switch v := value.(type) {
	case nil:
		if err == nil {
			return nil, nil, errNull
		}
	case int, int64:
		if f == familyNumber {
			return littleEndian.AppendUint64(room, uint64(reflect.ValueOf(v).Int())), nil, nil
		}
	case []byte:
		if f == familyBytea || f == familyUUID && len(v) == 16 && isByteArray(key) {
			return v, nil, nil
		}
	case string:
		switch f {
		case familyText:
			return append(room, v...), nil, nil
		case familyChar:
			return append(room, strings.TrimRight(v, " ")...), nil, nil
		case familyNumber:
			usual, err = appendDecimal(room, strings.Trim(v, whiteSpace))
			return usual, nil, err
		case familyUUID:
			usual, err = parseUUID(strings.Trim(v, whiteSpace))
			return usual, nil, err
		case familyBytea:
			return parseBytea(v)
		}
	}
	if f == familyUnknown {
		return nil, nil, nil // Such a filter is empty, so any bytes will do.
	}
	return nil, nil, errOtherFamily
}

var errOtherFamily = errors.New("it is of another family")

// plain reduces a key to an int, or one of the few types of a [driver.Value].
func (f family) plain(key any) (any, error) {
	switch key.(type) {
	case nil, int, int64, string:
		return key, nil
	}

	v := reflect.Indirect(reflect.ValueOf(key))
	_, isValuer := key.(driver.Valuer)
	large, isLarge := key.(*big.Int)
	switch {
	case !v.IsValid() || v.Kind() == reflect.Slice && v.IsNil() && !isValuer:
		return nil, nil
	case isLarge || !isValuer && v.CanUint() && v.Uint() > math.MaxInt64:
		if f != familyNumber {
			return nil, errOtherFamily
		}
		if isLarge {
			return large.String(), nil
		}
		return strconv.FormatUint(v.Uint(), 10), nil
	case isByteArray(key) && !isValuer:
		array := reflect.New(v.Type()).Elem()
		array.Set(v)
		return array.Bytes(), nil
	}

	value, err := driver.DefaultParameterConverter.ConvertValue(key)
	if text, isText := value.(string); isText {
		// A uuid's Value is text, although its bytes are as likely to be what was stored.
		if isValuer && f == familyBytea {
			return nil, errors.New("its Value is text; pass bytes")
		}
		if printer, ok := key.(fmt.Stringer); ok && !isValuer && printer.String() != text {
			return nil, errors.New("pgx may send it as its String method spells it; pass a string")
		}
	}
	return value, err
}

func isByteArray(key any) bool {
	v := reflect.Indirect(reflect.ValueOf(key))
	return v.Kind() == reflect.Array && v.Type().Elem().Kind() == reflect.Uint8
}

var (
	errSpelling = errors.New("the text does not spell one")
	errRange    = errors.New("it is out of range for numeric")

	decimalPattern = regexp.MustCompile(`^[+-]?(\d*)\.?(\d*)(?:[eE]([+-]?\d+))?$`)
	uuidPattern    = regexp.MustCompile(`^(?:[[:xdigit:]]{4}-?){7}[[:xdigit:]]{4}$`)
)

func appendDecimal(room []byte, text string) ([]byte, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		if text, err = normalizeDecimal(text); err != nil {
			return nil, err
		}
		if n, err = strconv.ParseInt(text, 10, 64); err != nil {
			return append(append(room, "numeric:"...), text...), nil
		}
	}
	return littleEndian.AppendUint64(room, uint64(n)), nil
}

// normalizeDecimal spells a number with no exponent and no needless zeros.
func normalizeDecimal(text string) (string, error) {
	switch strings.ToLower(text) {
	case "nan":
		return "NaN", nil
	case "inf", "+inf", "infinity", "+infinity":
		return "Infinity", nil
	case "-inf", "-infinity":
		return "-Infinity", nil
	}
	match := decimalPattern.FindStringSubmatch(text)
	if match == nil || match[1]+match[2] == "" {
		return "", errSpelling
	}
	fraction, digits := match[2], strings.TrimLeft(match[1]+match[2], "0")
	if digits == "" {
		return "0", nil
	}
	// A missing exponent gives 0, and a vast one a limit that fails the test below.
	exponent, _ := strconv.ParseInt(match[3], 10, 30)
	point := len(digits) - len(fraction) + int(exponent)
	digits = strings.TrimRight(digits, "0")

	switch {
	case point > maxWholeDigits || len(digits)-point > maxFractionDigits:
		return "", errRange
	case point >= len(digits):
		digits += strings.Repeat("0", point-len(digits))
	case point > 0:
		digits = digits[:point] + "." + digits[point:]
	default:
		digits = "0." + strings.Repeat("0", -point) + digits
	}
	if text[0] == '-' {
		return "-" + digits, nil
	}
	return digits, nil
}

func parseUUID(text string) ([]byte, error) {
	if strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") {
		text = text[1 : len(text)-1]
	}
	if !uuidPattern.MatchString(text) {
		return nil, errSpelling
	}
	return hex.DecodeString(strings.ReplaceAll(text, "-", ""))
}

// Bare hex stands for its characters, and also for the bytes that it spells.
func parseBytea(text string) (usual, other []byte, err error) {
	if digits, found := strings.CutPrefix(text, `\x`); found {
		for _, pairs := range bytes.Fields([]byte(digits)) {
			if usual, err = hex.AppendDecode(usual, pairs); err != nil {
				return nil, nil, errSpelling
			}
		}
		return usual, nil, nil
	}
	if strings.Contains(text, `\`) || !isASCII(text) {
		return nil, nil, errors.New("the text is ambiguous; pass bytes")
	}
	digits := strings.TrimPrefix(strings.ToLower(strings.Trim(text, whiteSpace)), "0x")
	if spelled, err := hex.DecodeString(digits); err == nil && len(spelled) > 0 {
		other = spelled
	}
	return []byte(text), other, nil
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}
