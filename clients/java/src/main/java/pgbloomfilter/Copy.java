package pgbloomfilter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Set;

/**
 * A copy of an index, with every key that was committed before {@code asOf} by System.nanoTime().
 * Later copies share {@code added}, which only grows. Columns are numbered from 1.
 */
record Copy(Filter snapshot, Set<Long> added, byte[] token, long asOf, String encoding,
    List<Integer> nameColumns) {
  private static final int MAX_NAME_BYTES = 63;
  // A boxed hash, its node and its slot in the set.
  private static final int BYTES_PER_ADDED = 64;

  boolean mightContain(Object key) {
    for (long hash : snapshot.hasher.hashes(key)) {
      if (snapshot.hasHash(hash) || added.contains(hash)) {
        return true;
      }
    }
    return changesWhenStored(key instanceof List<?> row ? row : List.of(key));
  }

  long size() {
    return snapshot.size + (long) added.size() * BYTES_PER_ADDED;
  }

  // The row of such a key has another hash.
  private boolean changesWhenStored(List<?> fields) {
    for (int column : nameColumns) {
      if (fields.get(column - 1) instanceof String text && mostBytes(text) > MAX_NAME_BYTES) {
        return true;
      }
    }
    // That encoding stores U+00A6 as U+FFE4.
    return encoding.equals("EUC_JP")
        && fields.stream().anyMatch(
            field -> field instanceof String text && text.contains("\u00a6"));
  }

  private int mostBytes(String text) {
    if (encoding.equals("UTF8")) {
      return text.getBytes(UTF_8).length;
    }
    return text.codePoints().map(c -> c < 128 ? 1 : 4).sum();
  }
}
