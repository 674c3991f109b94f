package pgbloomfilter;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static pgbloomfilter.Database.SQL;

import com.zaxxer.hikari.HikariDataSource;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.LongStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

class NamedFilterIT {
  private static final String NAME = "public.\"In stock?\"";

  private final HikariDataSource pool = Database.pool(false);
  private final DataSourceTransactionManager manager = new DataSourceTransactionManager(pool);
  private final NamedFilter filter = new NamedFilter(pool, NAME);

  @BeforeEach
  void reserve() {
    SQL.execute("DROP TABLE IF EXISTS " + NAME + "; SELECT bloom_reserve('" + NAME
        + "', removable => true)");
  }

  @AfterEach
  void closePool() {
    pool.close();
  }

  // What another session sees, with the key written in SQL.
  private static boolean isCommitted(String key) {
    return SQL.queryForObject("SELECT bloom_contains('" + NAME + "', " + key + ")", Boolean.class);
  }

  @Test
  void eachCallCommitsThoughThePoolWouldNot() {
    assertTrue(filter.add(7L));
    assertTrue(isCommitted("7"));
    assertFalse(filter.addNew(7));
    assertFalse(filter.add("7"));
    assertTrue(filter.remove(7L));
    assertTrue(filter.mightContain(7L));
    assertTrue(filter.remove(7L));
    assertFalse(isCommitted("7"));
    assertFalse(filter.remove(7L));
  }

  @Test
  void collectionsAreAnsweredInOrder() {
    assertEquals(List.of(true, true, false), filter.addAll(List.of(3L, 1, 3L)));
    assertEquals(List.of(false, true), filter.addNewAll(List.of(1L, new BigDecimal("2.50"))));
    assertEquals(List.of(false, true), filter.removeAll(List.of(9L, 1L)));
    assertEquals(List.of(false, true), filter.mightContainEach(List.of("1", "2.5")));
    assertEquals(List.of(), filter.addAll(List.of()));
  }

  @Test
  void keysArriveWithTheirTypes() {
    UUID id = UUID.randomUUID();
    byte[] bytes = {0, -1, '\\'};
    List<Object> keys = List.of(Long.MIN_VALUE, BigInteger.TEN.pow(30), "NULL", " {\"a\\,\u00e9",
        id, bytes, Arrays.asList(1, "a", null, id, bytes));
    List<String> inSql = List.of("-9223372036854775808", "1e30", "'NULL'", "' {\"a\\,\u00e9'",
        "'" + id + "'::uuid", "'\\x00ff5c'::bytea",
        "(1, 'a'::text, NULL::text, '" + id + "'::uuid, '\\x00ff5c'::bytea)");
    for (int i = 0; i < keys.size(); i++) {
      reserve();
      assertTrue(filter.add(keys.get(i)));
      assertTrue(isCommitted(inSql.get(i)), inSql.get(i));
    }
  }

  @Test
  void aCallTakesMoreRowsThanAQueryHasParameters() {
    List<List<Long>> rows = LongStream.range(0, 33_000).mapToObj(i -> List.of(i, -i)).toList();
    filter.add(rows.get(20_000));
    List<Boolean> answers = filter.mightContainEach(rows);
    assertEquals(
        List.of(20_000, 20_000), List.of(answers.indexOf(true), answers.lastIndexOf(true)));
  }

  @Test
  void mistakesAreErrors() {
    filter.add(1L);
    for (Object key : List.of(1.0, List.of(), List.of(List.of(1L)))) {
      assertThrows(IllegalArgumentException.class, () -> filter.add(key));
    }
    assertThrows(IllegalArgumentException.class, () -> filter.addAll(List.of(1L, "2")));
    assertThrows(IllegalArgumentException.class, () -> filter.addAll(List.of(1L, List.of(1L))));
    assertThrows(NullPointerException.class, () -> filter.addAll(Arrays.asList(1L, null)));
    assertEquals("42804",
        assertThrows(BloomFilterException.class, () -> filter.add(new UUID(0, 0))).getSQLState());
    assertTrue(filter.mightContain(1L));
  }

  @Test
  void springsRollbackUndoesAnAdd() {
    for (int mode : List.of(DataSourceTransactionManager.SYNCHRONIZATION_ALWAYS,
             DataSourceTransactionManager.SYNCHRONIZATION_NEVER)) {
      manager.setTransactionSynchronization(mode);
      for (DataSource source : List.of(pool, new TransactionAwareDataSourceProxy(pool))) {
        NamedFilter joining = new NamedFilter(source, NAME);
        new TransactionTemplate(manager).executeWithoutResult(transaction -> {
          assertTrue(joining.add(7L));
          assertTrue(joining.mightContain(7L));
          transaction.setRollbackOnly();
        });
        assertFalse(joining.mightContain(7L));
      }
    }
  }

  @Test
  void springsCommitKeepsAnAdd() {
    new TransactionTemplate(manager).executeWithoutResult(transaction -> {
      filter.add(7L);
      assertFalse(isCommitted("7"));
    });
    assertTrue(isCommitted("7"));
  }

  @Test
  void aScopeWithoutATransactionLosesNoAdd() {
    TransactionTemplate scope = new TransactionTemplate(manager);
    scope.setPropagationBehavior(TransactionDefinition.PROPAGATION_SUPPORTS);
    scope.executeWithoutResult(transaction -> filter.add(7L));
    assertTrue(isCommitted("7"));
  }

  @Test
  void aCallCommitsNoWorkButItsOwn() throws SQLException {
    try (Connection connection = pool.getConnection()) {
      new NamedFilter(connection, NAME).add(7L);
      NamedFilter alone = new NamedFilter(new SingleConnectionDataSource(connection, true), NAME);
      assertEquals(
          "25001", assertThrows(BloomFilterException.class, () -> alone.add(8L)).getSQLState());
    }
    assertFalse(isCommitted("7"));
  }

  @Test
  void aConnectionStaysTheCallers() throws SQLException {
    try (Connection connection = pool.getConnection()) {
      NamedFilter own = new NamedFilter(connection, NAME);
      own.add(7L);
      connection.rollback();
      own.add(8L);
      connection.commit();
    }
    assertEquals(List.of(false, true), filter.mightContainEach(List.of(7L, 8L)));
  }
}
