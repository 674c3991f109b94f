package pgbloomfilter;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import javax.sql.DataSource;

/**
 * Follows a filter index, to turn away requests for keys that its table lacks. Make one for each
 * index, and share it among threads. While it can't catch up with the database, it answers true.
 */
public final class Guard implements AutoCloseable {
  private final Follower follower;
  private final long maxStaleness;
  private final long timeout;
  private final LongAdder passed = new LongAdder();
  private final LongAdder unsure = new LongAdder();
  private final LongAdder turnedAway = new LongAdder();

  /**
   * A guard's state.
   *
   * @param ready whether its last try to catch up succeeded in time
   * @param age the time since its copy caught up, if it has one
   * @param size about how many bytes the copy takes
   * @param passed how many keys it answered true for
   * @param unsure how many of those passed only because it could not catch up
   * @param turnedAway how many keys it answered false for
   * @param syncs its tries to catch up
   * @param lastError why the latest that failed did so
   */
  public record Status(boolean ready, Optional<Duration> age, long size, long passed, long unsure,
      long turnedAway, long syncs, Optional<Throwable> lastError) {}

  /** A guard's options. */
  public static final class Builder {
    private final DataSource dataSource;
    private final String index;
    private Duration maxStaleness = Duration.ZERO;
    private Duration timeout = Duration.ofSeconds(1);
    private Duration syncTimeout = Duration.ofSeconds(30);

    private Builder(DataSource dataSource, String index) {
      this.dataSource = Objects.requireNonNull(dataSource, "dataSource");
      this.index = Objects.requireNonNull(index, "index");
    }

    /** How old a copy may be and still answer false. At zero, the default, no row is denied. */
    public Builder maxStaleness(Duration value) {
      if (value.isNegative()) {
        throw new IllegalArgumentException("maxStaleness must not be negative");
      }
      maxStaleness = value;
      return this;
    }

    /** How long a miss waits before it answers true. The default is a second. */
    public Builder timeout(Duration value) {
      timeout = checked("timeout", value);
      return this;
    }

    /** How long a query may hang, 30 seconds by default. The start waits this plus the timeout. */
    public Builder syncTimeout(Duration value) {
      syncTimeout = checked("syncTimeout", value);
      return this;
    }

    /**
     * Starts a guard, even if the database is down or the index is not ready.
     *
     * @throws BloomFilterException if waiting will not help, as with a wrong name or password
     */
    public Guard build() {
      Guard guard = new Guard(this);
      // HikariCP may report a refused login only as it gives up, which is also after 30 seconds.
      Copy first = guard.follower.await(System.nanoTime(), 0, syncTimeout.plus(timeout).toNanos());
      Throwable error = guard.follower.lastError();
      if (first == null && error != null && !Index.mayPass(error)) {
        guard.close();
        throw new BloomFilterException("can't follow " + index, error);
      }
      return guard;
    }

    private static Duration checked(String name, Duration value) {
      if (value.isNegative() || value.isZero() || value.compareTo(Duration.ofDays(1)) > 0) {
        throw new IllegalArgumentException(name + " must be above zero, and up to a day");
      }
      return value;
    }
  }

  private Guard(Builder options) {
    maxStaleness = NANOSECONDS.convert(options.maxStaleness);
    timeout = options.timeout.toNanos();
    follower = new Follower(
        new Index(options.dataSource, options.index, options.timeout, options.syncTimeout),
        timeout);
  }

  /** Starts a guard with the default options, as {@link Builder#build} does. */
  public static Guard follow(DataSource dataSource, String index) {
    return builder(dataSource, index).build();
  }

  /** The index is written as in SQL, and needs the option {@code recent_keys}. */
  public static Builder builder(DataSource dataSource, String index) {
    return new Builder(dataSource, index);
  }

  /**
   * Returns false only if the key is absent. A row key is a {@code List} of its fields. A thread
   * that is interrupted stops waiting, gets true, and stays interrupted.
   *
   * @throws IllegalArgumentException if the key is not of the index's family
   */
  public boolean mightContain(Object key) {
    Objects.requireNonNull(key, "null is not a key");
    long now = System.nanoTime();
    Copy copy = follower.copy();
    if (copy != null && now - copy.asOf() < maxStaleness) {
      return count(copy.mightContain(key));
    }

    IllegalArgumentException refusal = null;
    try {
      if (copy != null && copy.mightContain(key)) {
        return count(true);
      }
    } catch (IllegalArgumentException e) {
      refusal = e; // The column's type may have changed.
    }
    Copy fresh = follower.await(now, maxStaleness, timeout);
    if (fresh != null) {
      return count(fresh.mightContain(key));
    }
    if (refusal != null) {
      throw refusal;
    }
    unsure.increment();
    return count(true);
  }

  /** Describes the guard, without a query. */
  public Status status() {
    Optional<Copy> copy = Optional.ofNullable(follower.copy());
    return new Status(follower.isReady(),
        copy.map(each -> Duration.ofNanos(System.nanoTime() - each.asOf())),
        copy.map(Copy::size).orElse(0L), passed.sum(), unsure.sum(), turnedAway.sum(),
        follower.syncs(), Optional.ofNullable(follower.lastError()));
  }

  /** Ends the guard's thread, and leaves the data source open. Later misses answer true. */
  @Override
  public void close() {
    follower.close();
  }

  private boolean count(boolean answer) {
    (answer ? passed : turnedAway).increment();
    return answer;
  }
}
