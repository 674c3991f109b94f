package pgbloomfilter;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Runs work in the thread's Spring transaction, or else in one of its own. */
final class Transactions {
  private static final boolean HAS_SPRING = hasSpring();
  private static final String ACTIVE_TRANSACTION = "25001";

  /** What is done with a connection. */
  interface Work<T> {
    T run(Connection connection) throws SQLException;
  }

  // Only this class names Spring's, and it is loaded only if they are there.
  private static final class Spring {
    static <T> T run(DataSource given, Work<T> work) throws SQLException {
      // Transactions are bound to the data source behind such a proxy.
      DataSource dataSource = given instanceof TransactionAwareDataSourceProxy proxy
          ? proxy.getTargetDataSource()
          : given;
      // A manager that has synchronization off only binds its connection to the thread.
      boolean isInTransaction = TransactionSynchronizationManager.isSynchronizationActive()
          ? TransactionSynchronizationManager.isActualTransactionActive()
          : TransactionSynchronizationManager.hasResource(dataSource);

      Connection connection = DataSourceUtils.doGetConnection(dataSource);
      try {
        return isInTransaction ? work.run(connection) : runAlone(connection, work);
      } finally {
        DataSourceUtils.releaseConnection(connection, dataSource);
      }
    }
  }

  private Transactions() {}

  static <T> T run(DataSource dataSource, Work<T> work) throws SQLException {
    if (HAS_SPRING) {
      return Spring.run(dataSource, work);
    }
    try (Connection connection = dataSource.getConnection()) {
      return runAlone(connection, work);
    }
  }

  /** Each statement commits, and has a new snapshot, even if the pool has autocommit off. */
  static <T> T runAlone(Connection connection, Work<T> work) throws SQLException {
    boolean autoCommit = connection.getAutoCommit();
    // Autocommit ends a transaction that a pool began as it set up the connection. But it would
    // commit another's writes too, and if it is on already, it ends nothing.
    if (isInTransaction(connection) && (autoCommit || hasWritten(connection))) {
      throw new SQLException(
          "the data source gave a connection that is in a transaction", ACTIVE_TRANSACTION);
    }
    connection.setAutoCommit(true);
    try {
      return work.run(connection);
    } finally {
      if (!connection.isClosed()) {
        connection.setAutoCommit(autoCommit);
      }
    }
  }

  // JDBC has no call that tells, but it forbids this one in a transaction. It needs no query.
  private static boolean isInTransaction(Connection connection) throws SQLException {
    try {
      connection.setReadOnly(connection.isReadOnly());
      return false;
    } catch (SQLException e) {
      if (ACTIVE_TRANSACTION.equals(e.getSQLState())) {
        return true;
      }
      throw e;
    }
  }

  private static boolean hasWritten(Connection connection) throws SQLException {
    return Sql.fetch(connection, "SELECT pg_catalog.pg_current_xact_id_if_assigned() IS NOT NULL",
        row -> row.getBoolean(1));
  }

  private static boolean hasSpring() {
    try {
      Class.forName("org.springframework.jdbc.datasource.DataSourceUtils");
      return true;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }
}
