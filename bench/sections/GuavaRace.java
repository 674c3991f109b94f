// Times two ways to get a Guava filter of all_rows, and prints "NAME MILLISECONDS" for each round.
// Takes JDBC_URL CAPACITY ROUNDS.

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

public class GuavaRace {
  private static BloomFilter<Long> export(Connection connection, long capacity)
      throws IOException, SQLException {
    String query = "SELECT bf_export(bf_agg_like(id, bf_empty(" + capacity
        + ", 0.01, format => 'guava', key_encoding => 'int64le'))) FROM all_rows";
    try (PreparedStatement statement = connection.prepareStatement(query);
         ResultSet result = statement.executeQuery()) {
      result.next();
      return BloomFilter.readFrom(result.getBinaryStream(1), Funnels.longFunnel());
    }
  }

  private static BloomFilter<Long> stream(Connection connection, long capacity)
      throws SQLException {
    BloomFilter<Long> filter = BloomFilter.create(Funnels.longFunnel(), capacity, 0.01);
    try (PreparedStatement statement = connection.prepareStatement("SELECT id FROM all_rows")) {
      statement.setFetchSize(10_000);
      try (ResultSet result = statement.executeQuery()) {
        while (result.next()) {
          filter.put(result.getLong(1));
        }
      }
    }
    return filter;
  }

  public static void main(String[] args) throws IOException, SQLException {
    long capacity = Long.parseLong(args[1]);
    int rounds = Integer.parseInt(args[2]);

    // Both get binary transfer. The driver fetches in batches only inside a transaction.
    try (Connection connection = DriverManager.getConnection(args[0] + "&prepareThreshold=-1")) {
      connection.setAutoCommit(false);
      for (int round = 0; round <= rounds; round++) {
        long start = System.nanoTime();
        BloomFilter<Long> exported = export(connection, capacity);
        long middle = System.nanoTime();
        BloomFilter<Long> streamed = stream(connection, capacity);
        long end = System.nanoTime();

        if (!exported.equals(streamed)) {
          throw new IllegalStateException("the filters differ");
        }
        // The first round only warms the caches and the JIT.
        if (round > 0) {
          System.out.println("export " + (middle - start) / 1e6);
          System.out.println("stream " + (end - middle) / 1e6);
        }
      }
    }
  }
}
