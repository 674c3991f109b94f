package pgbloomfilter

import (
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

const (
	maxNameBytes      = 63
	maxCharacterBytes = 4 // In any encoding of a database.
)

// A replica is a copy of an index that has every key committed before asOf. Only added ever
// changes: it grows, and later replicas of the same snapshot share it.
type replica struct {
	snapshot *Filter
	added    *addedHashes
	token    []byte
	asOf     time.Time

	serverEncoding, clientEncoding string
	nameColumns                    []int16 // Numbered from 1.
}

func (r *replica) mightContain(key any) (bool, error) {
	var room [1]uint64
	hashes, err := r.snapshot.keys.appendHashes(room[:0], key, r.snapshot.seed)
	if err != nil {
		return true, err
	}
	return slices.ContainsFunc(hashes, r.snapshot.has) ||
		slices.ContainsFunc(hashes, r.added.has) || r.changesWhenStored(key), nil
}

// changesWhenStored reports whether the row of a valid key may have another hash than the key.
func (r *replica) changesWhenStored(key any) bool {
	if r.serverEncoding == "UTF8" && r.clientEncoding == "UTF8" && len(r.nameColumns) == 0 {
		return false
	}
	row, isRow := key.(Row)
	if !isRow {
		row = Row{key}
	}
	for i, field := range row {
		value, _ := familyText.plain(field)
		text, _ := value.(string)
		switch {
		case r.clientEncoding != "UTF8" && !isASCII(text):
			// Pgx converts nothing, so the server takes these bytes for other characters.
			return true
		case r.serverEncoding == "EUC_JP" && strings.ContainsRune(text, '\u00a6'):
			// That encoding stores it as U+FFE4.
			return true
		case slices.Contains(r.nameColumns, int16(i+1)) && r.mostBytes(text) > maxNameBytes:
			return true
		}
	}
	return false
}

func (r *replica) mostBytes(text string) (n int) {
	if r.serverEncoding == "UTF8" {
		return len(text)
	}
	for _, character := range text {
		if character < utf8.RuneSelf {
			n++
		} else {
			n += maxCharacterBytes
		}
	}
	return n
}

func (r *replica) size() int {
	r.added.mu.RLock()
	defer r.added.mu.RUnlock()
	return r.snapshot.size + 8*len(r.added.set)
}

type addedHashes struct {
	mu  sync.RWMutex
	set hashSet
}

func (a *addedHashes) has(hash uint64) bool {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.set.has(hash)
}

func (a *addedHashes) add(hashes []int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, hash := range hashes {
		a.set[uint64(hash)] = struct{}{}
	}
}
