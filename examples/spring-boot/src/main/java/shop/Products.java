package shop;

import java.util.Optional;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

@Repository
class Products {
  private final JdbcClient jdbc;

  Products(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  // Misses are left to the guard. A cached one would hide a product that is added later.
  @Cacheable(cacheNames = "products", unless = "#result == null")
  public Optional<Product> find(String sku) {
    String query = "SELECT sku, name FROM products WHERE sku = ?";
    return jdbc.sql(query).param(sku).query(Product.class).optional();
  }

  public void insert(Product product, int stock) {
    String query = "INSERT INTO products (sku, name, stock) VALUES (?, ?, ?)";
    jdbc.sql(query).params(product.sku(), product.name(), stock).update();
  }

  /** Returns how many are left, or nothing if there was none to take. */
  public Optional<Integer> takeOne(String sku) {
    String query =
        "UPDATE products SET stock = stock - 1 WHERE sku = ? AND stock > 0 RETURNING stock";
    return jdbc.sql(query).param(sku).query(Integer.class).optional();
  }
}
