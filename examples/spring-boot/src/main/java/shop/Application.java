package shop;

import javax.sql.DataSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Bean;
import pgbloomfilter.Guard;
import pgbloomfilter.NamedFilter;

@SpringBootApplication
@EnableCaching
public class Application {
  public static void main(String[] args) {
    SpringApplication.run(Application.class, args);
  }

  // The index must exist before the guard starts. Spring closes the guard at shutdown.
  @Bean
  @DependsOnDatabaseInitialization
  Guard knownProducts(DataSource dataSource) {
    return Guard.follow(dataSource, "products_known");
  }

  @Bean
  NamedFilter inStock(DataSource dataSource) {
    return new NamedFilter(dataSource, "in_stock");
  }
}
