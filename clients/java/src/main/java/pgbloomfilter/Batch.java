package pgbloomfilter;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.UUID;

/**
 * Keys as the arguments of one call: an array, or for rows an array of each field. The arrays have
 * types, since a filter's first key decides its family.
 */
final class Batch {
  private final List<List<Object>> columns = new ArrayList<>();
  private final List<String> types = new ArrayList<>();
  private final boolean isRow;

  /** There must be at least one key. */
  Batch(Collection<?> keys) {
    Object first = keys.iterator().next();
    isRow = first instanceof List;
    fieldsOf(first).forEach(field -> columns.add(new ArrayList<>()));
    for (Object key : keys) {
      List<?> fields = fieldsOf(key);
      if (key instanceof List != isRow || fields.size() != columns.size() || fields.isEmpty()) {
        throw new IllegalArgumentException("row keys must all be Lists of one length, from 1 up");
      }
      for (int i = 0; i < fields.size(); i++) {
        columns.get(i).add(fields.get(i));
      }
    }
    columns.forEach(column -> types.add(commonType(column)));
  }

  /** Returns the SQL for the array of keys, with a parameter for each column. */
  String expression() {
    if (!isRow) {
      return "?";
    }
    StringJoiner names = new StringJoiner(", ");
    for (int i = 0; i < columns.size(); i++) {
      names.add("f" + i);
    }
    String arrays = String.join(", ", Collections.nCopies(columns.size(), "pg_catalog.unnest(?)"));
    return "ARRAY(SELECT ROW(" + names + ") FROM ROWS FROM (" + arrays + ") WITH ORDINALITY AS k("
        + names + ", n) ORDER BY n)";
  }

  List<Object> parameters(Connection connection) throws SQLException {
    List<Object> arrays = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      List<Object> column = columns.get(i);
      String type = types.get(i);
      // The driver takes bytes only in an array of their own type.
      Object[] values = type.equals("bytea") ? column.toArray(new byte[0][]) : column.toArray();
      arrays.add(connection.createArrayOf(type, values));
    }
    return arrays;
  }

  private static List<?> fieldsOf(Object key) {
    return key instanceof List<?> row ? row
                                      : List.of(Objects.requireNonNull(key, "null is not a key"));
  }

  private static String commonType(List<Object> column) {
    List<String> found =
        column.stream().filter(Objects::nonNull).map(Batch::typeOf).distinct().sorted().toList();
    if (found.equals(List.of("int8", "numeric"))) {
      return "numeric";
    }
    if (found.size() > 1) {
      throw new IllegalArgumentException("the keys of one call must be of one type, not " + found);
    }
    // Text stands for any family, so it suits a field that is always null.
    return found.isEmpty() ? "text" : found.get(0);
  }

  private static String typeOf(Object value) {
    if (Family.isInteger(value)) {
      return "int8";
    }
    if (value instanceof BigInteger || value instanceof BigDecimal) {
      return "numeric";
    }
    if (value instanceof String) {
      return "text";
    }
    if (value instanceof UUID) {
      return "uuid";
    }
    if (value instanceof byte[]) {
      return "bytea";
    }
    throw new IllegalArgumentException("a key is a Long, Integer, Short, BigInteger, BigDecimal, "
        + "String, UUID or byte[], or a List of those, not " + value.getClass().getSimpleName());
  }
}
