package shop;

import java.util.Optional;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import pgbloomfilter.Guard;
import pgbloomfilter.NamedFilter;

@Service
class Shop {
  private final Products products;
  private final Guard known;
  private final NamedFilter inStock;

  Shop(Products products, Guard known, NamedFilter inStock) {
    this.products = products;
    this.known = known;
    this.inStock = inStock;
  }

  // It has no transaction, so it holds no connection while the guard needs one.
  public Optional<Product> find(String sku) {
    return known.mightContain(sku) ? products.find(sku) : Optional.empty();
  }

  @Transactional
  public void add(Product product, int stock) {
    products.insert(product, stock);
    if (stock > 0) {
      inStock.add(product.sku());
    }
  }

  /** Sells one item, and returns false if there is none. */
  @Transactional
  public boolean sell(String sku) {
    if (!inStock.mightContain(sku)) {
      return false;
    }
    Optional<Integer> left = products.takeOne(sku);
    if (left.equals(Optional.of(0))) {
      inStock.remove(sku);
    }
    return left.isPresent();
  }
}
