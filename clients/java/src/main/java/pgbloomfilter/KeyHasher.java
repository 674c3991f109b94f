package pgbloomfilter;

import com.dynatrace.hash4j.hashing.HashStream64;
import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Hashes keys for one filter. */
final class KeyHasher {
  private static final int NULL_FIELD = -1;
  private static final int MAX_AMBIGUOUS_FIELDS = 8;

  private final Hasher64 hasher;
  // The only one, or that of each field. None if the filter has yet to learn its family.
  private final List<Family> families;
  private final boolean isRow;
  private final boolean holdsNumbers;

  KeyHasher(long seed, List<Family> families, boolean isRow) {
    this.hasher = Hashing.xxh3_64(seed);
    this.families = families;
    this.isRow = isRow;
    this.holdsNumbers = !isRow && families.contains(Family.NUMBER);
  }

  long hash(long key) {
    return holdsNumbers ? hasher.hashLongToLong(key) : hashes(key)[0];
  }

  /** Returns a hash for each reading of the key. */
  long[] hashes(Object key) {
    Objects.requireNonNull(key, "null is not a key");
    if (families.isEmpty()) {
      return new long[1]; // Such a filter is empty, so any hash will do.
    }
    if (isRow) {
      return rowHashes(key);
    }
    List<byte[]> readings = families.get(0).readings(key);
    long[] hashes = new long[readings.size()];
    for (int i = 0; i < hashes.length; i++) {
      hashes[i] = hasher.hashBytesToLong(readings.get(i));
    }
    return hashes;
  }

  private long[] rowHashes(Object key) {
    if (!(key instanceof List<?> row) || row.size() != families.size()) {
      throw new IllegalArgumentException(
          "the filter holds row keys; pass a List of " + families.size() + " fields");
    }
    List<List<byte[]>> fields = new ArrayList<>();
    int ambiguous = 0;
    for (Object field : row) {
      List<byte[]> readings =
          field == null ? List.of() : families.get(fields.size()).readings(field);
      fields.add(readings);
      ambiguous += readings.size() > 1 ? 1 : 0;
    }
    if (ambiguous > MAX_AMBIGUOUS_FIELDS) {
      throw new IllegalArgumentException("a row key can have at most " + MAX_AMBIGUOUS_FIELDS
          + " fields of bare hex; pass each as a byte[]");
    }
    long[] hashes = new long[1 << ambiguous];
    for (int i = 0; i < hashes.length; i++) {
      hashes[i] = rowHash(fields, i);
    }
    return hashes;
  }

  // Each bit of the choice picks the reading of one field that has two.
  private long rowHash(List<List<byte[]>> fields, int choice) {
    HashStream64 stream = hasher.hashStream();
    for (List<byte[]> readings : fields) {
      if (readings.isEmpty()) {
        stream.putInt(NULL_FIELD);
      } else {
        byte[] bytes = readings.get(choice % readings.size());
        choice /= readings.size();
        stream.putInt(bytes.length).putBytes(bytes);
      }
    }
    return stream.getAsLong();
  }
}
