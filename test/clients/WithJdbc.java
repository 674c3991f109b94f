// Keys, arrays and filters through JDBC. Takes a URL and prints TAP; needs setup.sql.

import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.postgresql.util.PSQLException;

public class WithJdbc {
  private static final String KNOWN_UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
  private static final List<String> TYPES = List.of("cbf", "bf", "cf");

  // A parameter that the server is left to type.
  private record Untyped(String text) {}

  private final String mode;
  private final Connection connection;

  private WithJdbc(String mode, Connection connection) {
    this.mode = mode;
    this.connection = connection;
  }

  private PreparedStatement prepare(String query, Object... parameters) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(query);
    for (int i = 0; i < parameters.length; i++) {
      if (parameters[i] instanceof Untyped untyped) {
        statement.setObject(i + 1, untyped.text(), Types.OTHER);
      } else if (parameters[i] instanceof String string) {
        statement.setString(i + 1, string);
      } else if (parameters[i] instanceof byte[] bytes) {
        statement.setBytes(i + 1, bytes);
      } else if (parameters[i] instanceof Timestamp timestamp) {
        statement.setTimestamp(i + 1, timestamp);
      } else {
        statement.setObject(i + 1, parameters[i]);
      }
    }
    return statement;
  }

  // The query's one value, with an array as a list, or its error as a string.
  private Object value(String query, Object... parameters) throws SQLException {
    try (PreparedStatement statement = prepare(query, parameters);
         ResultSet result = statement.executeQuery()) {
      result.next();
      Object value = result.getObject(1);
      return value instanceof Array array ? Arrays.asList((Object[]) array.getArray()) : value;
    } catch (PSQLException error) {
      return error.getMessage().lines().findFirst().orElseThrow();
    }
  }

  private void check(String name, Object actual, Object expected) {
    boolean same = expected.equals(actual);
    System.out.printf("%s - JDBC, %s: %s%n", same ? "ok" : "not ok", mode, name);
    if (!same) {
      System.out.printf("# got %s, expected %s%n", actual, expected);
    }
  }

  private List<?> probes(String column, String table) throws SQLException {
    return (List<?>) value(
        "SELECT array_remove(array_agg(" + column + "), NULL) FROM probes WHERE keys = ?", table);
  }

  private void testArray(String table, String passed, Object keys, List<Boolean> expected)
      throws SQLException {
    List<Object> answers = new ArrayList<>();
    for (Object probe : probes("many", table)) {
      answers.add(value((String) probe, keys));
    }
    check(table + " as " + passed, answers, Collections.nCopies(5, expected));
  }

  // The table has all the keys but the last.  They go in an array too if its type is given.
  private void testKeys(String table, String arrayType, Object... present) throws SQLException {
    Object[] keys = Arrays.copyOf(present, present.length + 1);
    String passed = keys[0].getClass().getSimpleName();
    List<Boolean> expected = new ArrayList<>(Collections.nCopies(keys.length - 2, true));
    expected.addAll(Arrays.asList(false, null));

    List<Object> answers = new ArrayList<>();
    for (Object probe : probes("one", table)) {
      List<Object> row = new ArrayList<>();
      for (Object key : keys) {
        row.add(value((String) probe, key));
      }
      answers.add(row);
    }
    check(table + " as " + passed, answers, Collections.nCopies(7, expected));
    if (arrayType != null) {
      testArray(table, arrayType + "[]", connection.createArrayOf(arrayType, keys), expected);
    }
  }

  private void testKeys() throws SQLException {
    byte[] blob = {0, -1};
    List<Boolean> firstOnly = List.of(true, false);

    testKeys("integers", "int2", (short) 42, (short) -7, (short) 43);
    testKeys("integers", "int4", 42, -7, 70000, 43);
    testKeys("integers", "int8", 42L, (1L << 53) + 1, Long.MIN_VALUE, 1L << 53);
    testKeys("integers", "varchar", "42", "9007199254740993", "43");
    testKeys("integers", null, new Untyped("42"), new Untyped("43"));
    testKeys("decimals", null, BigInteger.TEN.pow(30), BigInteger.TEN);
    testKeys("decimals", "numeric", new BigDecimal("42.00"), new BigDecimal("1e-7"),
        new BigDecimal("1e30"), BigDecimal.ONE);
    testKeys("floats", "float8", 0.1, -0.0, 1e300, Double.NaN, Double.NEGATIVE_INFINITY, 0.2);
    testKeys("strings", "text", "", "42", "NULL", " é語😀 ", "{\"a\\b',}", "é語😀");
    testKeys("uuids", "uuid", UUID.fromString(KNOWN_UUID), new UUID(0, 1));
    testKeys("uuids", "text", KNOWN_UUID, new UUID(0, 1).toString());
    testKeys("blobs", null, new byte[0], blob, new byte[] {'a', '\\', '\\', 'b'}, new byte[1]);
    testKeys("dates", "date", LocalDate.of(2024, 2, 29), LocalDate.of(2024, 3, 1));

    testArray("integers", "long[]", new long[] {42, 43}, firstOnly);
    testArray("integers", "an empty int[]", new int[0], List.of());
    testArray("integers", "an array literal", "{42,43}", firstOnly);
    testArray("strings", "String[]", new String[] {"NULL", "null"}, firstOnly);
    testArray("blobs", "byte[][]", new byte[][] {blob, {0}}, firstOnly);

    check("a double is refused as a number",
        value("SELECT bloom_contains('integers_index', ?)", 42.0),
        "ERROR: filter holds number keys, not double precision keys");
    Timestamp noon = Timestamp.valueOf("2024-02-29 12:00:00");
    String probe = "SELECT bf_agg(timestamp '2024-02-29 12:00') @> ?";
    check("a Timestamp needs a cast, and a LocalDateTime does not",
        List.of(value(probe, noon), value(probe + "::timestamp", noon),
            value(probe, noon.toLocalDateTime())),
        List.of("ERROR: filter holds timestamp keys, not text keys", true, true));
    check("a row of parameters",
        value("SELECT bf_agg((7, 'a,b'::text)) @> (?::bigint, ?::text)", 7, "a,b"), true);
    check("a named filter takes and gives up keys",
        List.of(value("SELECT bloom_add('scratch', ?)", "1"),
            value("SELECT bloom_add_all('scratch', ?)", new int[] {1, 2}),
            value("SELECT bloom_remove_all('scratch', ?)", new long[] {1, 1, 2, 5})),
        List.of(true, List.of(false, true), List.of(true, true, true, false)));
  }

  private void testFilter(String type) throws SQLException {
    byte[] raw = (byte[]) value("SELECT " + type + "::bytea FROM integers_values");
    String text = "\\x" + HexFormat.of().formatHex(raw);
    Object object = value("SELECT " + type + " FROM integers_values");

    check(type + " arrives as the hex of its bytes", object.toString(), text);
    for (Object filter : List.of(raw, text, object, new Untyped(text))) {
      String cast = filter == raw || filter == text ? "?::" + type : "?";
      check(type + " goes back as " + filter.getClass().getSimpleName(),
          value("SELECT %1$s_contains_each(%1$s_add(%2$s, ?), ?)".formatted(type, cast), filter, 1,
              new int[] {1, 2, 42}),
          List.of(true, false, true));
    }
    check(type + " is stored from bytes",
        List.of(value("INSERT INTO saved (" + type + ") VALUES (?) RETURNING true", raw),
            value("DELETE FROM saved RETURNING " + type + "::text")),
        List.of(true, text));
  }

  // The driver receives a filter in binary only if its type's OID is listed.
  private void testBinaryFilter(String type, String url) throws SQLException {
    String options =
        "&prepareThreshold=-1&binaryTransferEnable=" + value("SELECT ?::regtype::oid::text", type);
    byte[] raw = (byte[]) value("SELECT " + type + "::bytea FROM integers_values");

    try (Connection binary = DriverManager.getConnection(url + options);
         PreparedStatement statement =
             binary.prepareStatement("SELECT " + type + " FROM integers_values");
         ResultSet result = statement.executeQuery()) {
      result.next();
      check(type + " arrives in binary as its bytes", Arrays.equals(result.getBytes(1), raw), true);
    }
  }

  private static void run(String mode, String url) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url)) {
      WithJdbc tests = new WithJdbc(mode, connection);
      tests.testKeys();
      for (String type : TYPES) {
        tests.testFilter(type);
      }
    }
  }

  public static void main(String[] args) throws SQLException {
    run("default", args[0]);
    run("text", args[0] + "&binaryTransfer=false");
    run("binary", args[0] + "&prepareThreshold=-1");
    run("untyped strings", args[0] + "&stringtype=unspecified");
    try (Connection connection = DriverManager.getConnection(args[0])) {
      for (String type : TYPES) {
        new WithJdbc("binary", connection).testBinaryFilter(type, args[0]);
      }
    }
  }
}
