package pgbloomfilter;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.dynatrace.hash4j.hashing.Hashing;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.LongPredicate;

/**
 * A {@code bf}, {@code cbf} or {@code cf} value, probed in memory with the server's answers. It is
 * immutable, so threads can share it.
 */
public final class Filter {
  // docs/format.md has the layout.
  private static final int HEAD_BYTES = 48;
  private static final int LAYER_BYTES = 24;
  private static final int BF = 1;
  private static final int CBF = 2;
  private static final int CF = 3;
  private static final int ROW = 14;
  private static final int MAX_FIELDS = 32;
  private static final int MAX_LAYERS = 4096;
  private static final int MAX_SPARSE_ENTRIES = 4096;

  final KeyHasher hasher;
  final int size;
  private final LongPredicate[] tables;

  private Filter(byte[] raw) {
    size = raw.length;
    ByteBuffer data = open(raw);
    int kind = data.get(2);
    int counterBits = data.get(4);
    boolean isDense = data.get(5) == 1;
    int layerCount = data.getChar(36);
    long entries = data.getLong(40);

    require(data.get(3) == 0, "it has another library's format; give bf_export(f) to that library");
    boolean isKnownKind = kind == CBF ? List.of(4, 8, 16).contains(counterBits)
                                      : (kind == BF || kind == CF) && counterBits == 0;
    require(isKnownKind && (isDense || data.get(5) == 0) && data.getChar(38) == 0,
        "it uses an unknown feature; upgrade pgbloomfilter");
    boolean isSized = data.getLong(16) != 0;
    int mostLayers = isDense && kind == BF ? MAX_LAYERS : 1;
    require(isSized ? layerCount >= 1 && layerCount <= mostLayers : layerCount == 0 && !isDense,
        "its layers do not fit its shape");

    int fieldCount = Byte.toUnsignedInt(data.get(7));
    data.position(HEAD_BYTES);
    require(fieldCount + layerCount * LAYER_BYTES <= data.remaining(),
        "it is shorter than its head says");
    List<Family> families = readFamilies(data, Byte.toUnsignedInt(data.get(6)), fieldCount);
    require(!families.isEmpty() || !isDense && entries == 0, "it has keys but no key family");
    hasher = new KeyHasher(data.getLong(8), families, fieldCount > 0);

    List<Layer> layers = new ArrayList<>();
    while (layers.size() < layerCount) {
      layers.add(readLayer(data, kind, counterBits));
    }
    tables = isDense ? readTables(data, kind, layers, entries)
                     : new LongPredicate[] {readTally(data, kind, layers, entries)};
  }

  /**
   * Reads what {@code ResultSet.getBytes} returns for a filter, with or without a cast to bytea.
   *
   * @throws IllegalArgumentException if the bytes are damaged, in another library's format, or
   *     those of a filter whose family of keys this client does not take
   */
  public static Filter of(byte[] bytes) {
    boolean isText = bytes.length > 0 && bytes[0] == '\\';
    return isText ? of(new String(bytes, US_ASCII)) : new Filter(bytes);
  }

  /** Reads a filter's text, which is hex digits after an optional {@code \x}. */
  public static Filter of(String text) {
    String digits = text.strip().replaceFirst("^\\\\x", "");
    require(digits.length() % 2 == 0 && digits.chars().allMatch(HexFormat::isHexDigit),
        "its text is not \\x and hex digits");
    return new Filter(HexFormat.of().parseHex(digits));
  }

  /** The same as {@link #mightContain(Object)}, without allocating. */
  public boolean mightContain(long key) {
    return hasHash(hasher.hash(key));
  }

  /**
   * Returns false only if the key is absent. A row key is a {@code List} of its fields.
   *
   * @throws IllegalArgumentException if the key is not of the filter's family
   */
  public boolean mightContain(Object key) {
    for (long hash : hasher.hashes(key)) {
      if (hasHash(hash)) {
        return true;
      }
    }
    return false;
  }

  boolean hasHash(long hash) {
    boolean found = tables[0].test(hash);
    for (int i = 1; i < tables.length && !found; i++) {
      found = tables[i].test(hash);
    }
    return found;
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException("can't read the filter: " + problem);
    }
  }

  // Returns all but the checksum.
  private static ByteBuffer open(byte[] raw) {
    ByteBuffer data = ByteBuffer.wrap(raw).order(ByteOrder.LITTLE_ENDIAN);
    int end = raw.length - Long.BYTES;
    require(end >= HEAD_BYTES, "it is too short");
    require(raw[0] == (byte) 0xBF, "it does not begin as a filter does");
    require(raw[1] == 1, "its format version is unknown; upgrade pgbloomfilter");
    require(Hashing.xxh3_64().hashBytesToLong(raw, 0, end) == data.getLong(end),
        "its checksum does not match, so it was cut short or altered");
    return data.limit(end);
  }

  private static List<Family> readFamilies(ByteBuffer data, int family, int fieldCount) {
    require(fieldCount <= (family == ROW ? MAX_FIELDS : 0), "its key type is impossible");
    if (family != 0 && family != ROW) {
      return List.of(Family.of(family));
    }
    List<Family> fields = new ArrayList<>();
    while (fields.size() < fieldCount) {
      fields.add(Family.of(Byte.toUnsignedInt(data.get())));
    }
    return fields;
  }

  private static Layer readLayer(ByteBuffer data, int kind, int counterBits) {
    long blocks = data.getLong();
    data.getLong(); // A probe has no use for the number of filled cells.
    int blockLog = data.get();
    int cellBits = data.get();
    int hashes = data.getChar();
    boolean isValid = kind == CF
        ? blocks % 2 == 0 && blockLog == 2 && hashes == 2 && cellBits >= 8 && cellBits <= 48
        : blockLog >= 9 && blockLog <= 12 && hashes >= 1 && hashes <= 64
            && cellBits == Math.max(counterBits, 1);
    require(isValid && blocks > 0 && data.getInt() == 0, "it describes an impossible table");
    return new Layer(blocks, blockLog, cellBits, hashes);
  }

  private static LongPredicate[] readTables(
      ByteBuffer data, int kind, List<Layer> layers, long entries) {
    LongPredicate[] tables = new LongPredicate[layers.size()];
    for (int i = 0; i < tables.length; i++) {
      Layer layer = layers.get(i);
      long words = layer.words() + (kind == CF ? 1 : 0);
      require(words <= data.remaining() / Long.BYTES, "its length contradicts its head");
      long[] table = new long[(int) words];
      data.asLongBuffer().get(table);
      data.position(data.position() + table.length * Long.BYTES);
      tables[i] = kind == CF ? layer.denseCuckoo(table) : layer.denseBloom(table);
    }
    // The tally of a dense filter only counts keys that its table holds.
    requireTally(data, kind, entries);
    return tables;
  }

  private static LongPredicate readTally(
      ByteBuffer data, int kind, List<Layer> layers, long entries) {
    requireTally(data, kind, entries);
    require(layers.isEmpty() || entries <= MAX_SPARSE_ENTRIES, "it has too many keys for its form");
    long[] tally = new long[(int) entries];
    for (int i = 0; i < tally.length; i++) {
      tally[i] = data.getLong(data.position() + i * entryBytes(kind));
    }
    if (layers.isEmpty()) {
      return Layer.among(tally);
    }
    return kind == CF ? layers.get(0).sparseCuckoo(tally) : layers.get(0).sparseBloom(tally);
  }

  private static void requireTally(ByteBuffer data, int kind, long entries) {
    int each = entryBytes(kind);
    require(data.remaining() % each == 0 && data.remaining() / each == entries,
        "its length contradicts its head");
  }

  private static int entryBytes(int kind) {
    return kind == BF ? Long.BYTES : Long.BYTES + Integer.BYTES;
  }
}
