package pgbloomfilter

import "math/bits"

// A table says whether it may hold a hash. docs/format.md has the arithmetic.
type table interface {
	has(hash uint64) bool
}

const multiplier = 0xf1357aea2e62a9c5

func scale(x, n uint64) uint64 {
	high, _ := bits.Mul64(x, n)
	return high
}

type hashSet map[uint64]struct{}

func (s hashSet) has(hash uint64) bool {
	_, found := s[hash]
	return found
}

type geometry struct {
	blocks, blockLog, cellBits uint64
	hashes                     int
}

func (g *geometry) blockBits() uint64 {
	return g.cellBits << g.blockLog
}

// blockHas reports whether none of the hash's cells in a Bloom block is zero.
func (g *geometry) blockHas(block []byte, hash uint64) bool {
	shift := (64 - g.blockLog) % 64
	if g.cellBits == 1 {
		// To read every bit is faster than a branch that can't be predicted.
		all := uint(1)
		for range g.hashes {
			hash *= multiplier
			bit := hash >> shift
			all &= uint(block[bit/8]) >> (bit % 8)
		}
		return all != 0
	}
	mask := uint(1)<<g.cellBits - 1
	for range g.hashes {
		hash *= multiplier
		bit := hash >> shift * g.cellBits
		cell := uint(block[bit/8]) >> (bit % 8)
		if g.cellBits == 16 {
			cell |= uint(block[bit/8+1]) << 8
		}
		if cell&mask == 0 {
			return false
		}
	}
	return true
}

type denseBloom struct {
	geometry
	cells []byte
}

func (t *denseBloom) has(hash uint64) bool {
	return t.blockHas(t.cells[scale(hash, t.blocks)*t.blockBits()/8:], hash)
}

// sparseBloom has only the blocks in use, since the whole table may be vast.
type sparseBloom struct {
	geometry
	used map[uint64][]byte
}

func newSparseBloom(shape geometry, hashes hashSet) *sparseBloom {
	shape.cellBits = 1
	used := make(map[uint64][]byte)
	for hash := range hashes {
		i := scale(hash, shape.blocks)
		if used[i] == nil {
			used[i] = make([]byte, shape.blockBits()/8)
		}
		for range shape.hashes {
			hash *= multiplier
			bit := hash >> (64 - shape.blockLog)
			used[i][bit/8] |= 1 << (bit % 8)
		}
	}
	return &sparseBloom{shape, used}
}

func (t *sparseBloom) has(hash uint64) bool {
	block := t.used[scale(hash, t.blocks)]
	return block != nil && t.blockHas(block, hash)
}

// locate returns a hash's fingerprint in a cuckoo table, and its two buckets.
func (g *geometry) locate(hash uint64) (fingerprint, even, odd uint64) {
	fingerprint = 1 + scale(hash*multiplier, 1<<g.cellBits-1)
	x := fingerprint * multiplier
	sum := scale((x^x>>32)*multiplier, g.blocks) | 1
	first := scale(hash, g.blocks)
	other := sum - first
	if sum < first {
		other += g.blocks
	}
	if first%2 == 1 {
		return fingerprint, other, first
	}
	return fingerprint, first, other
}

type denseCuckoo struct {
	geometry
	slots []byte
}

func (t *denseCuckoo) has(hash uint64) bool {
	fingerprint, even, odd := t.locate(hash)
	return t.bucketHas(even, fingerprint) || t.bucketHas(odd, fingerprint)
}

// The table's padding lets even the last slot be read as a word.
func (t *denseCuckoo) bucketHas(bucket, fingerprint uint64) bool {
	for bit := bucket * t.blockBits(); bit < (bucket+1)*t.blockBits(); bit += t.cellBits {
		if littleEndian.Uint64(t.slots[bit/8:])>>(bit%8)&(1<<t.cellBits-1) == fingerprint {
			return true
		}
	}
	return false
}

type sparseCuckoo struct {
	geometry
	items hashSet
}

func (t *sparseCuckoo) has(hash uint64) bool {
	fingerprint, even, _ := t.locate(hash)
	return t.items.has(even/2<<t.cellBits + fingerprint)
}
