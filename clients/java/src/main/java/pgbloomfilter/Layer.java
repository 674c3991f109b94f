package pgbloomfilter;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongPredicate;

/** A table's geometry, and whether it may hold a hash. docs/format.md has the arithmetic. */
record Layer(long blocks, int blockLog, int cellBits, int hashes) {
  private static final long M = 0xf1357aea2e62a9c5L;

  /** Returns how many longs the cells take, or a number too large for any filter. */
  long words() {
    return (Math.min(blocks, 1L << 40) * (cellBits << blockLog) + 63) / 64;
  }

  LongPredicate denseBloom(long[] table) {
    long mask = (1L << cellBits) - 1;
    return hash -> {
      long first = scale(hash, blocks) << blockLog;
      // The sign stays set while no cell is zero. Leaving early would cost more in mispredictions.
      long all = -1;
      for (int i = 0; i < hashes; i++) {
        hash *= M;
        long bit = (first + cell(hash)) * cellBits;
        all &= -(table[(int) (bit >>> 6)] >>> bit & mask);
      }
      return all < 0;
    };
  }

  /** Builds only the blocks in use, since the whole table may be vast. */
  LongPredicate sparseBloom(long[] tally) {
    Map<Long, BitSet> table = new HashMap<>();
    for (long hash : tally) {
      BitSet block = table.computeIfAbsent(scale(hash, blocks), number -> new BitSet());
      for (int i = 0; i < hashes; i++) {
        hash *= M;
        block.set(cell(hash));
      }
    }
    return hash -> {
      BitSet block = table.get(scale(hash, blocks));
      boolean found = block != null;
      for (int i = 0; found && i < hashes; i++) {
        hash *= M;
        found = block.get(cell(hash));
      }
      return found;
    };
  }

  LongPredicate denseCuckoo(long[] table) {
    return hash -> {
      long fingerprint = fingerprint(hash);
      long first = scale(hash, blocks);
      return bucketHas(table, first, fingerprint)
          || bucketHas(table, otherBucket(first, fingerprint), fingerprint);
    };
  }

  LongPredicate sparseCuckoo(long[] tally) {
    LongPredicate items = among(tally);
    return hash -> {
      long fingerprint = fingerprint(hash);
      long first = scale(hash, blocks);
      long even = first % 2 == 0 ? first : otherBucket(first, fingerprint);
      return items.test((even / 2 << cellBits) + fingerprint);
    };
  }

  /** Sorts the values, since Java's order of longs is not that of a tally. */
  static LongPredicate among(long[] values) {
    Arrays.sort(values);
    return value -> Arrays.binarySearch(values, value) >= 0;
  }

  // The high half of the product of an unsigned x and a positive n.
  private static long scale(long x, long n) {
    return Math.multiplyHigh(x, n) + (x >> 63 & n);
  }

  private int cell(long hash) {
    return (int) (hash >>> (64 - blockLog));
  }

  private long fingerprint(long hash) {
    return 1 + scale(hash * M, (1L << cellBits) - 1);
  }

  private long otherBucket(long bucket, long fingerprint) {
    long x = fingerprint * M;
    return Math.floorMod((scale((x ^ x >>> 32) * M, blocks) | 1) - bucket, blocks);
  }

  // A slot may straddle two words. The table has a spare one at its end.
  private boolean bucketHas(long[] table, long bucket, long fingerprint) {
    for (long slot = bucket << blockLog; slot < (bucket + 1) << blockLog; slot++) {
      long bit = slot * cellBits;
      int word = (int) (bit >>> 6);
      long bits = table[word] >>> bit | table[word + 1] << 1 << (63 - bit % 64);
      if ((bits & (1L << cellBits) - 1) == fingerprint) {
        return true;
      }
    }
    return false;
  }
}
