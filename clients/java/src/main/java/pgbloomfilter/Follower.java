package pgbloomfilter;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;

/**
 * Runs a guard's syncs, and shares each among the misses that wait for it. One thread runs them
 * all. So a caller can always stop waiting, a hung server gets only one connection, and no sync
 * joins a caller's transaction. Times are those of System.nanoTime().
 */
final class Follower {
  // The pause after a failure doubles between these.
  private static final long SHORTEST_PAUSE = MILLISECONDS.toNanos(10);
  private static final long LONGEST_PAUSE = SECONDS.toNanos(1);
  private static final long IDLE_SECONDS = 60;
  private static final System.Logger LOG = System.getLogger("pgbloomfilter");

  private final Index index;
  private final long timeout;
  private final ThreadPoolExecutor worker;

  // These change only under this object's lock.
  private volatile Copy copy;
  private volatile boolean isFailing;
  private volatile Throwable lastError;
  private volatile long syncs;

  // The lock covers these. A sync's result is the new copy, or null after a failure.
  private CompletableFuture<Copy> next;
  private CompletableFuture<Copy> running;
  private long runningSince;
  private long pause;
  private long pausedUntil = System.nanoTime();

  Follower(Index index, long timeout) {
    this.index = index;
    this.timeout = timeout;
    worker =
        new ThreadPoolExecutor(0, 1, IDLE_SECONDS, SECONDS, new LinkedBlockingQueue<>(), task -> {
          // It must not inherit the thread-locals of whichever request came first.
          Thread thread = new Thread(null, task, "pgbloomfilter " + index.name, 0, false);
          thread.setDaemon(true);
          return thread;
        });
  }

  Copy copy() {
    return copy;
  }

  boolean isReady() {
    return copy != null && !isFailing && !worker.isShutdown();
  }

  Throwable lastError() {
    return lastError;
  }

  long syncs() {
    return syncs;
  }

  /** Returns a copy that is less than maxAge older than now, or null if none comes in time. */
  Copy await(long now, long maxAge, long patience) {
    Future<Copy> sync = request(now, maxAge);
    try {
      return sync == null ? null : sync.get(patience, NANOSECONDS);
    } catch (TimeoutException e) {
      reportTimeout(sync);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException e) {
      throw new AssertionError(e);
    }
    return null;
  }

  void close() {
    synchronized (this) {
      worker.shutdown();
      if (next != null) {
        next.complete(null);
      }
    }
    // A sync that ends by itself leaves its connection fit for the pool.
    try {
      if (worker.awaitTermination(timeout, NANOSECONDS)) {
        return;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    worker.shutdownNow();
    try {
      index.sever();
    } catch (SQLException e) {
      LOG.log(Level.WARNING, "the guard of " + index.name + " can't drop its connection", e);
    }
  }

  // Returns null if no sync is worth waiting for.
  private synchronized Future<Copy> request(long asked, long maxAge) {
    long now = System.nanoTime();
    if (copy != null && asked - copy.asOf() < maxAge) {
      return CompletableFuture.completedFuture(copy);
    }
    if (worker.isShutdown() || now - pausedUntil < 0) {
      return null;
    }
    if (running != null && now - runningSince > timeout) {
      reportTimeout(running);
      return null;
    }
    if (running != null && asked - runningSince < maxAge) {
      return running;
    }
    if (next == null) {
      worker.execute(this::sync);
      next = new CompletableFuture<>();
    }
    return next;
  }

  private void sync() {
    if (begin()) {
      try {
        succeed(index.catchUp(copy));
      } catch (Throwable error) {
        // That includes OutOfMemoryError, from an index too large for the heap.
        fail(error);
      }
    }
  }

  private synchronized boolean begin() {
    running = next;
    next = null;
    runningSince = System.nanoTime();
    return !worker.isShutdown();
  }

  private synchronized void succeed(Copy result) {
    if (isFailing) {
      LOG.log(Level.INFO, "the guard of " + index.name + " has caught up");
    }
    copy = result;
    isFailing = false;
    pause = 0;
    pausedUntil = System.nanoTime();
    finish(result);
  }

  private synchronized void fail(Throwable error) {
    pausedUntil = System.nanoTime() + pause;
    pause = Math.min(Math.max(2 * pause, SHORTEST_PAUSE), LONGEST_PAUSE);
    try {
      report(error);
    } finally {
      finish(null); // On a full heap, even the warning can fail.
    }
  }

  private void finish(Copy result) {
    syncs++;
    running.complete(result);
    running = null;
  }

  private synchronized void reportTimeout(Future<Copy> sync) {
    // Every miss comes here while the server hangs, so one exception does for them all.
    if (!sync.isDone() && !(isFailing && lastError instanceof TimeoutException)) {
      report(new TimeoutException("the database did not answer in time"));
    }
  }

  private void report(Throwable error) {
    lastError = error;
    if (!isFailing) {
      isFailing = true;
      LOG.log(Level.WARNING, "the guard of " + index.name + " can't turn keys away: " + error);
    }
  }
}
