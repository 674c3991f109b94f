package pgbloomfilter;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.dynatrace.hash4j.hashing.Hashing;
import com.google.gson.FieldNamingPolicy;
import com.google.gson.GsonBuilder;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Filters and keys, against the server's answers in test/vectors. */
class FilterTest {
  private static final Set<String> SUPPORTED = Set.of("number", "text", "char(n)", "uuid", "bytea");

  private record Probe(Object key, String hash, boolean found) {}

  private record KeySet(String name, String family, List<String> fields, List<String> types,
      String filter, List<Probe> keys, List<Probe> texts) {}

  private record Sample(
      String name, String filter, long added, long last, List<Long> falsePositives) {}

  private static <T> List<T> vectors(String name, Class<T[]> type) throws IOException {
    String json = Files.readString(Path.of("../../test/vectors", name + ".json"));
    GsonBuilder gson = new GsonBuilder();
    gson.setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES);
    T[] all = gson.create().fromJson(json, type);
    assertTrue(all.length > 0);
    return List.of(all);
  }

  private static Filter filterOf(String name) throws IOException {
    List<KeySet> sets = vectors("keys", KeySet[].class);
    return Filter.of(sets.stream().filter(set -> set.name.equals(name)).findAny().get().filter);
  }

  private static Object typed(Object key, List<String> types) {
    if (key instanceof List<?> row) {
      List<Object> fields = new ArrayList<>();
      row.forEach(field -> fields.add(typed(field, types.subList(fields.size(), types.size()))));
      return fields;
    }
    String text = (String) key;
    String type = text == null ? "" : types.get(0);
    if (type.equals("bigint")) {
      return Long.valueOf(text);
    }
    if (type.equals("numeric") && !text.matches("NaN|-?Infinity")) {
      return new BigDecimal(text);
    }
    if (type.equals("uuid")) {
      return UUID.fromString(text);
    }
    return type.equals("bytea") ? HexFormat.of().parseHex(text.substring(2)) : text;
  }

  private static void assertRefused(String message, Executable call) {
    String actual = assertThrows(IllegalArgumentException.class, call).getMessage();
    assertTrue(actual.contains(message), actual);
  }

  @Test
  void keysHaveTheServersHashesAndAnswers() throws IOException {
    for (KeySet set : vectors("keys", KeySet[].class)) {
      List<String> others = new ArrayList<>(set.fields == null ? List.of(set.family) : set.fields);
      others.removeAll(SUPPORTED);
      if (!others.isEmpty()) {
        assertRefused(others.get(0) + ", is not supported", () -> Filter.of(set.filter));
        continue;
      }
      Filter filter = Filter.of(set.filter);
      for (Probe probe : set.keys) {
        Object key = typed(probe.key, set.types);
        String label = set.name + ": " + probe.key;
        assertEquals(probe.hash, HexFormat.of().toHexDigits(filter.hasher.hashes(key)[0]), label);
        assertEquals(probe.found, filter.mightContain(key), label);
      }
      for (Probe probe : set.texts) {
        assertEquals(probe.found, filter.mightContain(probe.key), set.name + ": " + probe.key);
      }
    }
  }

  @Test
  void everyFormAnswersAsTheServerDoes() throws IOException {
    for (Sample sample : vectors("filters", Sample[].class)) {
      Filter filter = Filter.of(HexFormat.of().parseHex(sample.filter));
      List<Long> expected = new ArrayList<>();
      LongStream.rangeClosed(1, sample.added).forEach(expected::add);
      expected.addAll(sample.falsePositives);
      LongStream keys = LongStream.rangeClosed(1, sample.last);
      assertEquals(expected, keys.filter(filter::mightContain).boxed().toList(), sample.name);
    }
  }

  @Test
  void everyTypeOfNumberIsOneKey() throws IOException {
    Filter filter = filterOf("integers");
    BigDecimal exact = new BigDecimal("42.000");
    for (Object key : List.of((byte) 42, (short) 42, 42, 42L, exact, exact.toBigInteger())) {
      assertTrue(filter.mightContain(key), key.getClass().getName());
    }
    assertFalse(filter.mightContain(exact.add(BigDecimal.ONE)));
  }

  @Test
  void keysThatDoNotFitAreRefused() throws IOException {
    Filter numbers = filterOf("integers");
    assertRefused("not Double", () -> numbers.mightContain(42.0));
    assertRefused("out of range", () -> numbers.mightContain("1e999999999"));
    assertRefused("out of range", () -> numbers.mightContain("1e-999999999"));
    assertRefused("out of range", () -> numbers.mightContain("9".repeat(1_000_000)));
    for (String text : List.of("", "4 2", "42L", "\u0664\u0662", "-nan")) {
      assertRefused("does not spell", () -> numbers.mightContain(text));
    }
    assertThrows(NullPointerException.class, () -> numbers.mightContain(null));
    assertRefused("holds text keys", () -> filterOf("text").mightContain(42L));
    assertRefused("does not spell", () -> filterOf("uuid").mightContain("1-1-1-1-1"));
    assertRefused("ambiguous", () -> filterOf("bytea").mightContain("a\\000"));
    assertRefused("ambiguous", () -> filterOf("bytea").mightContain("\u00e9"));
    assertRefused("List of 2", () -> filterOf("row").mightContain(1L));
    assertRefused("List of 2", () -> filterOf("row").mightContain(List.of(1L)));
  }

  @Test
  void textFromTheDriverIsRead() throws IOException {
    for (Sample sample : vectors("filters", Sample[].class)) {
      Filter filter = Filter.of(("\\x" + sample.filter).getBytes(US_ASCII));
      assertEquals(sample.added > 0, filter.mightContain(1L), sample.name);
    }
    assertRefused("hex digits", () -> Filter.of("\\xbf0"));
  }

  @Test
  void otherLibrariesFormatsAreRefused() throws IOException {
    for (Sample sample : vectors("foreign", Sample[].class)) {
      assertRefused("another library", () -> Filter.of(sample.filter));
    }
  }

  @Test
  void damageIsRefused() throws IOException {
    for (Sample sample : vectors("filters", Sample[].class)) {
      byte[] whole = HexFormat.of().parseHex(sample.filter);
      assertRefused("can't read", () -> Filter.of(Arrays.copyOf(whole, whole.length - 1)));
      assertRefused("length contradicts", () -> Filter.of(sealed(whole, whole.length + 8)));
      whole[whole.length / 2] ^= 1;
      assertRefused("checksum", () -> Filter.of(whole));
    }
    assertRefused("too short", () -> Filter.of(new byte[0]));
  }

  @Test
  void anImpossibleHeadIsRefusedOrSafeToProbe() throws IOException {
    int refused = 0;
    for (Sample sample : vectors("filters", Sample[].class)) {
      byte[] whole = HexFormat.of().parseHex(sample.filter);
      for (int bit = 0; bit < 8 * Math.min(72, whole.length); bit++) {
        byte[] changed = whole.clone();
        changed[bit / 8] ^= (byte) (1 << bit % 8);
        try {
          LongStream.range(0, 20).forEach(Filter.of(sealed(changed, whole.length))::mightContain);
        } catch (IllegalArgumentException e) {
          refused++;
        }
      }
    }
    assertTrue(refused > 1000);
  }

  // A copy of that length, with a checksum that matches.
  private static byte[] sealed(byte[] raw, int length) {
    byte[] copy = Arrays.copyOf(raw, length);
    long checksum = Hashing.xxh3_64().hashBytesToLong(copy, 0, length - 8);
    return ByteBuffer.wrap(copy)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putLong(length - 8, checksum)
        .array();
  }
}
