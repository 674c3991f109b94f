// Guava's side of the tests; "run" describes the arguments and the files.

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnel;
import com.google.common.hash.Funnels;
import com.google.common.io.BaseEncoding;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

public class GuavaPeer {
  private static final BaseEncoding HEX = BaseEncoding.base16().lowerCase();

  private static void write(String file, BloomFilter<?> filter) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    filter.writeTo(bytes);
    Files.write(Path.of(file), List.of(HEX.encode(bytes.toByteArray())));
  }

  private static <T> void run(Funnel<T> funnel, Function<String, T> parse, String[] args)
      throws IOException {
    long capacity = Long.parseLong(args[1]);
    double errorRate = Double.parseDouble(args[2]);

    BloomFilter<T> built = BloomFilter.create(funnel, capacity, errorRate);
    Files.readAllLines(Path.of("keys")).stream().map(parse).forEach(built::put);
    write("built", built);

    byte[] exported = HEX.decode(Files.readString(Path.of("exported")).strip());
    BloomFilter<T> loaded = BloomFilter.readFrom(new ByteArrayInputStream(exported), funnel);
    StringBuilder answers = new StringBuilder();
    for (String probe : Files.readAllLines(Path.of("probes"))) {
      answers.append(loaded.mightContain(parse.apply(probe)) ? "t\n" : "f\n");
    }
    Files.writeString(Path.of("answers"), answers);

    BloomFilter<T> merged = BloomFilter.create(funnel, capacity, errorRate);
    Files.readAllLines(Path.of("more")).stream().map(parse).forEach(merged::put);
    merged.putAll(loaded);
    write("merged", merged);
  }

  public static void main(String[] args) throws IOException {
    switch (args[0]) {
      case "int64le":
        run(Funnels.longFunnel(), Long::valueOf, args);
        break;
      case "int32le":
        run(Funnels.integerFunnel(), Integer::valueOf, args);
        break;
      case "decimal":
      case "utf8":
        run(Funnels.stringFunnel(UTF_8), line -> line, args);
        break;
      case "utf16le":
        run(Funnels.unencodedCharsFunnel(), line -> line, args);
        break;
      case "bytes":
        run(Funnels.byteArrayFunnel(), line -> HEX.decode(line.substring(2)), args);
        break;
      default:
        throw new IllegalArgumentException("no funnel for " + args[0]);
    }
  }
}
