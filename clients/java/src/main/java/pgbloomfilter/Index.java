package pgbloomfilter;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import javax.net.ssl.SSLHandshakeException;
import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;

/** The call that brings a copy of an index up to date. See docs/following.md. */
final class Index {
  // A backend that waits for a lock would not notice that we gave up. The last CASE sets its limit
  // before the call, and for this statement alone, as a pooler requires.
  // Of the types that can be keys, only name and its domains are 64 bytes long.
  private static final String SYNC = "SELECT token, "
      + "CASE WHEN token IS NOT NULL THEN snapshot::pg_catalog.bytea END, added, "
      + "pg_catalog.getdatabaseencoding(), CASE WHEN snapshot IS NOT NULL THEN ARRAY("
      + "SELECT attnum::pg_catalog.int4 FROM pg_catalog.pg_attribute "
      + "WHERE attrelid OPERATOR(pg_catalog.=) pg_catalog.to_regclass(?::pg_catalog.text) "
      + "AND attlen OPERATOR(pg_catalog.=) 64) END "
      + "FROM %s.bloom_sync(CASE WHEN pg_catalog.set_config('lock_timeout', ?, true) IS NOT NULL "
      + "THEN ?::pg_catalog.text END, ?::pg_catalog.bytea)";

  // A lost connection, a conflict, too many connections, an index that is locked or not ready, a
  // shutdown. The driver's 08004 is a login that it can't complete.
  private static final Pattern PASSING_STATES =
      Pattern.compile("08(?!004)...|40...|53300|55...|57...");
  // PgBouncer gives all its errors one SQLSTATE, and never translates them.
  private static final Pattern POOLER_REFUSAL =
      Pattern.compile("authentication failed|no such (user|database)|login rejected|not allowed"
          + "|does not exist|SSL required|unsupported startup parameter");

  final String name;
  private final DataSource dataSource;
  private final String lockTimeout;
  private final int networkTimeout;
  private String query;
  private Connection inUse; // Guarded by this.

  Index(DataSource dataSource, String name, Duration timeout, Duration syncTimeout) {
    this.dataSource = dataSource;
    this.name = name;
    // Both are rounded up, since 0 would mean no limit.
    this.lockTimeout = (timeout.toMillis() + 1) + "ms";
    this.networkTimeout = (int) syncTimeout.toMillis() + 1;
  }

  /** Whether waiting may mend this failure of a sync. */
  static boolean mayPass(Throwable error) {
    SQLException cause = Sql.errorWithState(error);
    if (cause == null) {
      return error instanceof TimeoutException || error instanceof SQLTransientException;
    }
    if (cause.getSQLState().equals("08P01")) {
      return !POOLER_REFUSAL.matcher(String.valueOf(cause.getMessage())).find();
    }
    boolean isUntrusted = cause.getCause() instanceof SSLHandshakeException handshake
        && handshake.getCause() instanceof GeneralSecurityException;
    return PASSING_STATES.matcher(cause.getSQLState()).matches() && !isUntrusted;
  }

  /** For one thread at a time. The copy is null at first. */
  Copy catchUp(Copy copy) throws SQLException, IOException, ClassNotFoundException {
    long asOf = System.nanoTime();
    try (Connection connection = connect()) {
      int poolsTimeout = connection.getNetworkTimeout();
      connection.setNetworkTimeout(Runnable::run, networkTimeout);
      setInUse(connection);
      try {
        return Transactions.runAlone(connection, lent -> sync(lent, copy, asOf));
      } finally {
        setInUse(null);
        if (!connection.isClosed()) {
          connection.setNetworkTimeout(Runnable::run, poolsTimeout);
        }
      }
    }
  }

  /** Makes a running query fail at once. A cancel request would need the server to answer. */
  synchronized void sever() throws SQLException {
    if (inUse != null) {
      inUse.abort(Runnable::run);
    }
  }

  // By default the driver waits for ever for a login. Its own data source can be copied to change
  // that, but a pool is beyond our reach.
  private Connection connect() throws SQLException, IOException, ClassNotFoundException {
    if (dataSource.getClass() != PGSimpleDataSource.class) {
      return dataSource.getConnection();
    }
    PGSimpleDataSource limited = new PGSimpleDataSource();
    limited.initializeFrom((PGSimpleDataSource) dataSource);
    limited.setSocketTimeout(networkTimeout / 1000 + 1);
    return limited.getConnection();
  }

  private synchronized void setInUse(Connection connection) {
    inUse = connection;
  }

  private Copy sync(Connection connection, Copy copy, long asOf) throws SQLException {
    String text = query != null ? query : SYNC.formatted(Sql.findSchema(connection));
    // A failure leaves no query behind, in case the extension has moved.
    query = null;
    byte[] token = copy == null ? null : copy.token();
    Copy next =
        Sql.fetch(connection, text, row -> read(row, copy, asOf), name, lockTimeout, name, token);
    query = text;
    return next;
  }

  private static Copy read(ResultSet row, Copy copy, long asOf) throws SQLException {
    byte[] token = row.getBytes(1);
    if (token == null) {
      throw new SQLException("the index lacks the option recent_keys; use ALTER INDEX ... SET "
              + "(recent_keys = 65536) and REINDEX, for each partition too",
          "42809");
    }
    byte[] snapshot = row.getBytes(2);
    if (snapshot != null) {
      return new Copy(Filter.of(snapshot), ConcurrentHashMap.newKeySet(), token, asOf,
          row.getString(4), List.of((Integer[]) row.getArray(5).getArray()));
    }
    Collections.addAll(copy.added(), (Long[]) row.getArray(3).getArray());
    return new Copy(
        copy.snapshot(), copy.added(), token, asOf, copy.encoding(), copy.nameColumns());
  }
}
