// Serves the protocol of test/guards/README.md with the Java client.

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import pgbloomfilter.Guard;

public class Driver {
  private record Opened(HikariDataSource pool, Guard guard) {}

  private static final Map<String, Opened> OPENED = new ConcurrentHashMap<>();
  private static final ExecutorService THREADS = Executors.newCachedThreadPool();
  private static final PrintStream OUT = new PrintStream(System.out, true, UTF_8);

  private static Duration seconds(String text) {
    return Duration.parse("PT" + text + "S");
  }

  private static String oneLine(Throwable error) {
    return error.toString().replaceAll("\\s+", " ");
  }

  private static Opened open(List<String> arguments) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl("jdbc:postgresql://127.0.0.1:" + arguments.get(0) + "/" + arguments.get(1));
    pool.setUsername(arguments.get(2));
    pool.setPassword(arguments.get(3).isEmpty() ? null : arguments.get(3));
    // The client's README asks for this. Without it a silent login blocks the pool itself for ever.
    pool.addDataSourceProperty("loginTimeout", "5");
    pool.setMinimumIdle(0);
    pool.setMaximumPoolSize(2);

    Duration timeout = seconds(arguments.get(6));
    Guard.Builder builder = Guard.builder(pool, arguments.get(4));
    builder.maxStaleness(seconds(arguments.get(5))).timeout(timeout).syncTimeout(timeout);
    try {
      return new Opened(pool, builder.build());
    } catch (RuntimeException e) {
      pool.close();
      throw e;
    }
  }

  private static Object field(String text) {
    String value = text.substring(2);
    if (text.startsWith("i:")) {
      return Long.valueOf(value);
    }
    if (text.startsWith("x:")) {
      return HexFormat.of().parseHex(value);
    }
    return text.startsWith("s:") ? value : null;
  }

  private static boolean has(Guard guard, List<String> arguments) {
    List<Object> fields = arguments.stream().map(Driver::field).toList();
    return guard.mightContain(fields.size() == 1 ? fields.get(0) : fields);
  }

  private static long count(Guard guard, List<String> arguments) throws Exception {
    AtomicLong next = new AtomicLong(Long.parseLong(arguments.get(1)));
    long last = Long.parseLong(arguments.get(2));
    Callable<Long> task = () -> {
      long found = 0;
      for (long key = next.getAndIncrement(); key <= last; key = next.getAndIncrement()) {
        found += guard.mightContain(key) ? 1 : 0;
      }
      return found;
    };
    int threads = Integer.parseInt(arguments.get(0));
    long total = 0;
    for (Future<Long> each : THREADS.invokeAll(Collections.nCopies(threads, task))) {
      total += each.get();
    }
    return total;
  }

  private static List<?> status(Guard.Status status) {
    return List.of(status.ready(), status.passed(), status.turnedAway(), status.unsure(),
        status.syncs(), status.size(), status.age().map(age -> "" + age.toNanos() / 1e9).orElse(""),
        status.lastError().map(Driver::oneLine).orElse(""));
  }

  private static void query(HikariDataSource pool) throws SQLException {
    try (Connection connection = pool.getConnection();
         Statement statement = connection.createStatement()) {
      statement.execute("SELECT 1");
    }
  }

  private static List<?> serve(String request, String name, List<String> arguments)
      throws Exception {
    Opened opened = OPENED.get(name);
    switch (request) {
      case "open":
        OPENED.put(name, open(arguments));
        return List.of();
      case "has":
        return List.of(has(opened.guard(), arguments));
      case "count":
        return List.of(count(opened.guard(), arguments));
      case "status":
        return status(opened.guard().status());
      case "query":
        query(opened.pool());
        return List.of();
      case "close":
        opened.guard().close();
        opened.pool().close();
        return List.of();
      default:
        throw new IllegalArgumentException("unknown request " + request);
    }
  }

  private static void reply(List<String> request) {
    List<String> reply = new ArrayList<>(List.of(request.get(0), "ok"));
    try {
      serve(request.get(1), request.get(2), request.subList(3, request.size()))
          .forEach(value -> reply.add(value.toString()));
    } catch (Exception e) {
      reply.set(1, "error");
      reply.add(oneLine(e));
    }
    OUT.println(String.join("\t", reply));
  }

  public static void main(String[] args) {
    new BufferedReader(new InputStreamReader(System.in, UTF_8))
        .lines()
        .forEach(line -> THREADS.execute(() -> reply(List.of(line.split("\t", -1)))));
    System.exit(0);
  }
}
