package pgbloomfilter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The bytes that stand for a key that is not a row, as docs/format.md defines them. Text that the
 * server might read in another way is refused.
 */
enum Family {
  NUMBER("a Long, Integer, Short, BigInteger, BigDecimal or String", Family::number),
  TEXT("a String", Family::text),
  CHAR("a String", Family::paddedText),
  UUID("a UUID or String", Family::uuid),
  BYTEA("a byte[] or String", Family::bytea);

  // All of the server's families, by their numbers. Those above are 1 to 5.
  private static final List<String> NAMES = List.of("unknown", "number", "text", "char(n)", "uuid",
      "bytea", "boolean", "date", "timestamp", "timestamptz", "inet", "macaddr", "real",
      "double precision", "row", "time", "timetz", "interval", "macaddr8", "jsonb");

  // The limits of numeric, before the point and after it.
  private static final int MAX_WHOLE_DIGITS = 131072;
  private static final int MAX_FRACTION_DIGITS = 16383;

  // Java's parsers take spellings that the server's don't, so a pattern goes first.
  private static final Pattern DECIMAL =
      spelling("[+-]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:e[+-]?\\d++)?");
  private static final Pattern NOT_FINITE = spelling("nan|[+-]?inf(?:inity)?");
  private static final String UUID_DIGITS = "(?:[\\da-f]{4}-?){7}[\\da-f]{4}";
  private static final Pattern UUID_TEXT = spelling(UUID_DIGITS + "|\\{" + UUID_DIGITS + "}");
  private static final Pattern BARE_HEX = spelling("(?:0x)?([\\da-f]++)");
  private static final Pattern BETWEEN_BYTES = Pattern.compile("[ \t\r\n]+");

  private final String javaTypes;
  // It returns null for a key of the wrong type.
  private final Function<Object, byte[]> encoder;

  Family(String javaTypes, Function<Object, byte[]> encoder) {
    this.javaTypes = javaTypes;
    this.encoder = encoder;
  }

  /** Takes the family's number in the byte format. */
  static Family of(int number) {
    if (number >= 1 && number <= values().length) {
      return values()[number - 1];
    }
    String name = number < NAMES.size() ? NAMES.get(number) : "unknown";
    throw new IllegalArgumentException("the filter's key family, " + name + ", is not supported; "
        + "the Java client takes number, text, char(n), uuid and bytea keys, and rows of those");
  }

  static boolean isInteger(Object key) {
    return key instanceof Long || key instanceof Integer || key instanceof Short
        || key instanceof Byte;
  }

  /** Returns the key's usual bytes, and for bare hex also those that it spells. */
  List<byte[]> readings(Object key) {
    byte[] usual = encoder.apply(key);
    if (usual == null) {
      throw new IllegalArgumentException("the filter holds " + NAMES.get(ordinal() + 1)
          + " keys; pass " + javaTypes + ", not " + key.getClass().getSimpleName());
    }
    if (this == BYTEA && key instanceof String text) {
      Matcher hex = BARE_HEX.matcher(text);
      if (hex.matches() && hex.group(2).length() % 2 == 0) {
        return List.of(usual, HexFormat.of().parseHex(hex.group(2)));
      }
    }
    return List.of(usual);
  }

  private static Pattern spelling(String pattern) {
    return Pattern.compile("\\s*+(" + pattern + ")\\s*+", Pattern.CASE_INSENSITIVE);
  }

  private static String spelled(Pattern pattern, String text, String family) {
    Matcher matcher = pattern.matcher(text);
    if (!matcher.matches()) {
      throw new IllegalArgumentException(
          "the filter holds " + family + " keys, and the String does not spell one");
    }
    return matcher.group(1);
  }

  private static byte[] number(Object key) {
    if (isInteger(key)) {
      return bigint(((Number) key).longValue());
    }
    if (key instanceof BigInteger whole) {
      return decimal(new BigDecimal(whole));
    }
    if (key instanceof BigDecimal exact) {
      return decimal(exact);
    }
    return key instanceof String text ? parseNumber(text) : null;
  }

  private static byte[] parseNumber(String text) {
    if (NOT_FINITE.matcher(text).matches()) {
      boolean isNan = text.toLowerCase(Locale.ROOT).contains("nan");
      return numeric(isNan ? "NaN" : text.contains("-") ? "-Infinity" : "Infinity");
    }
    String digits = spelled(DECIMAL, text, "number");
    // BigDecimal takes quadratic time to parse. The two are for a sign and a point.
    requireInRange(digits.length() <= MAX_WHOLE_DIGITS + MAX_FRACTION_DIGITS + 2);
    return decimal(new BigDecimal(digits));
  }

  private static byte[] decimal(BigDecimal key) {
    if (key.signum() == 0) {
      return bigint(0);
    }
    long wholeDigits = (long) key.precision() - key.scale();
    requireInRange(wholeDigits > -MAX_FRACTION_DIGITS && wholeDigits <= MAX_WHOLE_DIGITS);

    String text = key.toPlainString();
    if (key.scale() > 0) {
      text = stripEnd(stripEnd(text, '0'), '.');
    }
    boolean fits =
        wholeDigits <= 19 && !text.contains(".") && key.toBigInteger().bitLength() < Long.SIZE;
    return fits ? bigint(key.longValue()) : numeric(text);
  }

  private static void requireInRange(boolean isInRange) {
    if (!isInRange) {
      throw new IllegalArgumentException("the key is out of range for numeric");
    }
  }

  private static byte[] bigint(long key) {
    return ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(key).array();
  }

  private static byte[] numeric(String text) {
    return ("numeric:" + text).getBytes(UTF_8);
  }

  // Half a surrogate pair becomes "?", as it does when the driver stores it.
  private static byte[] text(Object key) {
    return key instanceof String text ? text.getBytes(UTF_8) : null;
  }

  private static byte[] paddedText(Object key) {
    return key instanceof String text ? text(stripEnd(text, ' ')) : null;
  }

  private static String stripEnd(String text, char unwanted) {
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == unwanted) {
      end--;
    }
    return text.substring(0, end);
  }

  private static byte[] uuid(Object key) {
    if (key instanceof UUID id) {
      ByteBuffer bytes = ByteBuffer.allocate(2 * Long.BYTES);
      return bytes.putLong(id.getMostSignificantBits())
          .putLong(id.getLeastSignificantBits())
          .array();
    }
    if (key instanceof String text) {
      String digits = spelled(UUID_TEXT, text, "uuid");
      return HexFormat.of().parseHex(digits.replace("-", "").replace("{", "").replace("}", ""));
    }
    return null;
  }

  private static byte[] bytea(Object key) {
    if (key instanceof String text) {
      return parseBytes(text);
    }
    return key instanceof byte[] bytes ? bytes : null;
  }

  private static byte[] parseBytes(String text) {
    if (text.startsWith("\\x")) {
      return HexFormat.of().parseHex(BETWEEN_BYTES.matcher(text.substring(2)).replaceAll(""));
    }
    // The server would take other characters in the database's encoding.
    if (text.chars().anyMatch(c -> c == '\\' || c > 127)) {
      throw new IllegalArgumentException("the String is ambiguous as a bytea key; pass a byte[]");
    }
    return text(text);
  }
}
