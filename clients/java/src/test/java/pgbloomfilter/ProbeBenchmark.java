package pgbloomfilter;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Probes of a filter in memory, beside Guava's. "scripts/bench java_probe" runs it. */
@State(Scope.Benchmark)
public class ProbeBenchmark {
  /** It has a bf as text in "filter", and its keys, one on each line, in "keys". */
  @Param("") public String directory;
  @Param({"present", "absent"}) public String probes;

  private Filter filter;
  private BloomFilter<Long> guava;
  private long[] keys;

  @Setup
  public void load() throws IOException {
    filter = Filter.of(Files.readString(Path.of(directory, "filter")));
    keys =
        Files.readAllLines(Path.of(directory, "keys")).stream().mapToLong(Long::valueOf).toArray();
    guava = BloomFilter.create(Funnels.longFunnel(), keys.length, 0.01);
    Arrays.stream(keys).forEach(guava::put);
    if (ours() != keys.length) {
      throw new IllegalStateException("the filter lacks some of its keys");
    }
    if (probes.equals("absent")) {
      keys = new SplittableRandom(1).longs(keys.length).toArray();
    }
  }

  @Benchmark
  public int ours() {
    int found = 0;
    for (long key : keys) {
      found += filter.mightContain(key) ? 1 : 0;
    }
    return found;
  }

  @Benchmark
  public int guava() {
    int found = 0;
    for (long key : keys) {
      found += guava.mightContain(key) ? 1 : 0;
    }
    return found;
  }
}
