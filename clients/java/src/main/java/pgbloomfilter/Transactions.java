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
    connection.setAutoCommit(true);
    try {
      return work.run(connection);
    } finally {
      if (!connection.isClosed()) {
        connection.setAutoCommit(autoCommit);
      }
    }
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
