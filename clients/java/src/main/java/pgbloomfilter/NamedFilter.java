package pgbloomfilter;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import javax.sql.DataSource;

/**
 * A filter that {@code bloom_reserve} made in the database. Each call is one query, and throws
 * {@link BloomFilterException} if that fails. A row key is a {@code List} of its fields. The forms
 * for collections answer for each key, in the collection's order.
 */
public final class NamedFilter {
  // One of these two is null.
  private final DataSource dataSource;
  private final Connection connection;
  private final String name;
  private volatile String schema;

  /**
   * Calls join the thread's Spring transaction. Where there is none, each commits by itself.
   * Threads can share the object. The name is written as in SQL.
   */
  public NamedFilter(DataSource dataSource, String name) {
    this(Objects.requireNonNull(dataSource, "dataSource"), null, name);
  }

  /** Calls run on this connection, which is the caller's to commit and close. */
  public NamedFilter(Connection connection, String name) {
    this(null, Objects.requireNonNull(connection, "connection"), name);
  }

  private NamedFilter(DataSource dataSource, Connection connection, String name) {
    this.dataSource = dataSource;
    this.connection = connection;
    this.name = Objects.requireNonNull(name, "name");
  }

  /** Adds the key, and returns true if it was certainly new. */
  public boolean add(Object key) {
    return addAll(Collections.singleton(key)).get(0);
  }

  /** Does {@link #add} for each key. */
  public List<Boolean> addAll(Collection<?> keys) {
    return call("bloom_add_all", keys);
  }

  /** Adds the key only if it tests absent, and returns whether it did. */
  public boolean addNew(Object key) {
    return addNewAll(Collections.singleton(key)).get(0);
  }

  /** Does {@link #addNew} for each key. */
  public List<Boolean> addNewAll(Collection<?> keys) {
    return call("bloom_add_new_all", keys);
  }

  /** Undoes one add of the key, and returns whether it did. The filter must be removable. */
  public boolean remove(Object key) {
    return removeAll(Collections.singleton(key)).get(0);
  }

  /** Does {@link #remove} for each key. */
  public List<Boolean> removeAll(Collection<?> keys) {
    return call("bloom_remove_all", keys);
  }

  /** Returns false only if the key is absent. */
  public boolean mightContain(Object key) {
    return mightContainEach(Collections.singleton(key)).get(0);
  }

  /** Does {@link #mightContain} for each key. */
  public List<Boolean> mightContainEach(Collection<?> keys) {
    return call("bloom_contains_each", keys);
  }

  private List<Boolean> call(String function, Collection<?> keys) {
    if (keys.isEmpty()) {
      return List.of();
    }
    Batch batch = new Batch(keys);
    try {
      return connection != null
          ? query(connection, function, batch)
          : Transactions.run(dataSource, lent -> query(lent, function, batch));
    } catch (SQLException e) {
      schema = null; // The extension may have moved.
      throw new BloomFilterException(function + " failed on " + name, e);
    }
  }

  private List<Boolean> query(Connection on, String function, Batch batch) throws SQLException {
    String known = schema;
    if (known == null) {
      known = Sql.findSchema(on);
      schema = known;
    }
    List<Object> values = new ArrayList<>(List.of(name));
    values.addAll(batch.parameters(on));
    String query =
        "SELECT " + known + "." + function + "(?::pg_catalog.text, " + batch.expression() + ")";
    return Sql.fetch(
        on, query, row -> List.of((Boolean[]) row.getArray(1).getArray()), values.toArray());
  }
}
