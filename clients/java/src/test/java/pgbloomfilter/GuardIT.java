package pgbloomfilter;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static pgbloomfilter.Database.SQL;

import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionTemplate;

/** What is Java's own about a guard. test/guards has the scenarios that all clients share. */
@Timeout(60)
class GuardIT {
  private static final Duration LONG = Duration.ofMinutes(5);
  private static final Duration SHORT = Duration.ofMillis(50);

  private static Guard.Builder patient(DataSource source) {
    return Guard.builder(source, "known").timeout(LONG);
  }

  private static DataSource lending(Callable<Connection> lender) {
    return new DelegatingDataSource() {
      @Override
      public Connection getConnection() throws SQLException {
        try {
          return lender.call();
        } catch (Exception e) {
          throw new SQLException(e);
        }
      }
    };
  }

  @BeforeEach
  void createTable() {
    SQL.execute("DROP TABLE IF EXISTS t; CREATE TABLE t (k bigint);"
        + "CREATE INDEX known ON t USING bloomfilter (k) WITH (recent_keys = 100)");
  }

  @Test
  void aConnectionGoesBackAsItCame() throws SQLException {
    try (Connection connection = DriverManager.getConnection(Database.URL)) {
      connection.setAutoCommit(false);
      connection.setNetworkTimeout(Runnable::run, 123_456);
      try (Guard guard = patient(new SingleConnectionDataSource(connection, true)).build()) {
        assertFalse(guard.mightContain(1));
      }
      assertFalse(connection.getAutoCommit());
      assertEquals(123_456, connection.getNetworkTimeout());
      // A transaction left open would still hold the index.
      SQL.execute("SET lock_timeout = '1s'; DROP INDEX known");
    }
  }

  @Test
  void anothersTransactionIsNeitherTrustedNorCommitted() throws SQLException {
    SQL.execute("INSERT INTO t VALUES (1)");
    for (boolean autoCommit : new boolean[] {true, false}) {
      try (Connection connection = DriverManager.getConnection(Database.URL);
           Guard guard = patient(new SingleConnectionDataSource(connection, true)).build()) {
        connection.setAutoCommit(autoCommit);
        connection.createStatement().execute("BEGIN; TRUNCATE t");
        assertTrue(guard.mightContain(2));
        assertTrue(guard.mightContain(1));
      }
      assertEquals(1, SQL.queryForObject("SELECT count(*) FROM t", Integer.class));
    }
  }

  @Test
  void aPoolsOwnTransactionIsEnded() {
    try (HikariDataSource pool = Database.pool(false)) {
      pool.setSchema("public");
      pool.setTransactionIsolation("TRANSACTION_REPEATABLE_READ");
      try (Guard guard = patient(pool).build()) {
        assertFalse(guard.mightContain(1));
        SQL.execute("INSERT INTO t VALUES (1)");
        assertTrue(guard.mightContain(1));
        assertEquals(0, guard.status().unsure());
      }
    }
  }

  @Test
  void itStaysOutOfTheCallersTransaction() {
    DataSource source = SQL.getDataSource();
    try (Guard guard = patient(new TransactionAwareDataSourceProxy(source)).build()) {
      new TransactionTemplate(new DataSourceTransactionManager(source)).executeWithoutResult(tx -> {
        new JdbcTemplate(source).execute("INSERT INTO t VALUES (1)");
        assertFalse(guard.mightContain(2));
        tx.setRollbackOnly();
      });
    }
    assertEquals(0, SQL.queryForObject("SELECT count(*) FROM t", Integer.class));
  }

  @Test
  void aPoolThatHangsIsAskedOnce() throws InterruptedException {
    AtomicInteger asked = new AtomicInteger();
    CountDownLatch began = new CountDownLatch(1);
    CountDownLatch ended = new CountDownLatch(1);
    DataSource source = lending(() -> {
      asked.incrementAndGet();
      began.countDown();
      try {
        Thread.sleep(LONG.toMillis());
        return null;
      } finally {
        ended.countDown();
      }
    });
    try (Guard guard = Guard.builder(source, "known").timeout(SHORT).syncTimeout(SHORT).build()) {
      began.await();
      for (int i = 0; i < 5; i++) {
        assertTrue(guard.mightContain(i));
      }
      assertEquals(5, guard.status().unsure());
      assertInstanceOf(TimeoutException.class, guard.status().lastError().get());
    }
    ended.await();
    assertEquals(1, asked.get());
  }

  @Test
  void aSilentLoginIsDropped() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 5, InetAddress.getByName("127.0.0.1"))) {
      PGSimpleDataSource source = new PGSimpleDataSource();
      source.setUrl("jdbc:postgresql://127.0.0.1:" + silent.getLocalPort() + "/x?sslmode=disable");
      try (Guard guard = Guard.builder(source, "known").timeout(SHORT).syncTimeout(SHORT).build();
           Socket login = silent.accept()) {
        assertTrue(guard.mightContain(1));
        login.setSoTimeout(30_000);
        // This returns only when the guard hangs up.
        assertTrue(login.getInputStream().readAllBytes().length > 0);
      }
      assertEquals(0, source.getSocketTimeout());
    }
  }

  @Test
  void anInterruptedThreadGetsMaybe() throws SQLException {
    try (Guard guard = patient(SQL.getDataSource()).build();
         Connection locker = DriverManager.getConnection(Database.URL)) {
      locker.setAutoCommit(false);
      locker.createStatement().execute("REINDEX INDEX known");
      Thread.currentThread().interrupt();
      assertTrue(guard.mightContain(1));
      assertTrue(Thread.interrupted());
    }
  }

  @Test
  void aClosedGuardSaysMaybe() {
    Guard guard = patient(SQL.getDataSource()).build();
    guard.close();
    assertTrue(guard.mightContain(1));
    assertFalse(guard.status().ready());
    assertThrows(IllegalArgumentException.class, () -> guard.mightContain(1.0));
  }

  @Test
  void aLoginRefusedJustAfterTheSyncTimeoutIsAnErrorAtTheStart() {
    DataSource source = lending(() -> {
      Thread.sleep(2 * SHORT.toMillis());
      return DriverManager.getConnection(Database.URL + "&password=wrong");
    });
    Guard.Builder builder = patient(source).syncTimeout(SHORT);
    assertEquals("28P01", assertThrows(BloomFilterException.class, builder::build).getSQLState());
  }

  @Test
  void aFullHeapIsAnErrorAtTheStart() {
    Guard.Builder builder = patient(lending(() -> { throw new OutOfMemoryError("heap"); }));
    Throwable cause = assertThrows(BloomFilterException.class, builder::build).getCause();
    assertInstanceOf(OutOfMemoryError.class, cause);
  }

  @Test
  void optionsHaveLimits() {
    Guard.Builder builder = patient(SQL.getDataSource());
    assertThrows(IllegalArgumentException.class, () -> builder.maxStaleness(SHORT.negated()));
    assertThrows(IllegalArgumentException.class, () -> builder.timeout(Duration.ZERO));
    assertThrows(IllegalArgumentException.class, () -> builder.syncTimeout(Duration.ofDays(30)));
    try (Guard guard = builder.maxStaleness(ChronoUnit.FOREVER.getDuration()).build()) {
      assertFalse(guard.mightContain(1));
      assertEquals(1, guard.status().syncs());
    }
  }
}
