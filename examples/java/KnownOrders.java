// Has PostgreSQL build a Guava filter of order ids, then checks ids without a query.
//
//   psql -f ../orders.sql
//   java -cp guava.jar:postgresql.jar KnownOrders.java jdbc:postgresql:mydb 17 5000

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

public class KnownOrders {
  // The key encoding must match the funnel: int64le is longFunnel.
  private static final String EXPORT = "SELECT bf_export(bf_agg_like(id, "
      + "bf_empty(1e6, format => 'guava', key_encoding => 'int64le'))) FROM orders";

  private static BloomFilter<Long> load(String url) throws IOException, SQLException {
    try (Connection connection = DriverManager.getConnection(url);
         Statement statement = connection.createStatement();
         ResultSet result = statement.executeQuery(EXPORT)) {
      result.next();
      return BloomFilter.readFrom(result.getBinaryStream(1), Funnels.longFunnel());
    }
  }

  public static void main(String[] args) throws IOException, SQLException {
    if (args.length < 2) {
      System.err.println("usage: KnownOrders JDBC_URL ID...");
      System.exit(2);
    }
    BloomFilter<Long> orders = load(args[0]);
    for (int i = 1; i < args.length; i++) {
      long id = Long.parseLong(args[i]);
      System.out.println(id + (orders.mightContain(id) ? " may exist" : " is absent"));
    }
  }
}
