package pgbloomfilter;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.postgresql.PGStatement;

/** What guards and named filters both need of JDBC. */
final class Sql {
  private static final String FIND_SCHEMA = "SELECT pg_catalog.quote_ident(n.nspname) "
      + "FROM pg_catalog.pg_extension e, pg_catalog.pg_namespace n "
      + "WHERE e.extname OPERATOR(pg_catalog.=) 'bloomfilter' "
      + "AND n.oid OPERATOR(pg_catalog.=) e.extnamespace";

  /** Makes a result of the row that a query returned. */
  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private Sql() {}

  /** Returns null if the query has no row. */
  static <T> T fetch(Connection connection, String query, RowReader<T> reader, Object... values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(query)) {
      // The server must not keep it, since a pooler may send the next call to another backend.
      if (statement.isWrapperFor(PGStatement.class)) {
        statement.unwrap(PGStatement.class).setPrepareThreshold(0);
      }
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      try (ResultSet row = statement.executeQuery()) {
        return row.next() ? reader.read(row) : null;
      }
    }
  }

  /** Returns the extension's schema, quoted. */
  static String findSchema(Connection connection) throws SQLException {
    String schema = fetch(connection, FIND_SCHEMA, row -> row.getString(1));
    if (schema == null) {
      throw new SQLException(
          "the database lacks the extension; run CREATE EXTENSION bloomfilter", "42704");
    }
    return schema;
  }

  /** Returns the innermost cause that has a SQLSTATE, or null. Pools wrap the driver's errors. */
  static SQLException errorWithState(Throwable error) {
    SQLException found = null;
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      if (cause instanceof SQLException each && each.getSQLState() != null) {
        found = each;
      }
    }
    return found;
  }
}
