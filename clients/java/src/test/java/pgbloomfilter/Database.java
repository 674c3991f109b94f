package pgbloomfilter;

import com.zaxxer.hikari.HikariDataSource;
import java.util.Objects;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The server of the tests named *IT, which "scripts/test java_client" starts. */
final class Database {
  static final String URL = Objects.requireNonNull(System.getenv("JDBC_URL"), "set JDBC_URL");
  static final JdbcTemplate SQL = new JdbcTemplate(new DriverManagerDataSource(URL));

  private Database() {}

  /** The pool has one connection, without the extension on its search_path. */
  static HikariDataSource pool(boolean autoCommit) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(URL + "&currentSchema=pg_catalog");
    pool.setMaximumPoolSize(1);
    pool.setAutoCommit(autoCommit);
    return pool;
  }
}
