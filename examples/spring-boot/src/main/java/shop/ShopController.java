package shop;

import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
class ShopController {
  private final Shop shop;

  ShopController(Shop shop) {
    this.shop = shop;
  }

  @GetMapping("/products/{sku}")
  ResponseEntity<Product> find(@PathVariable String sku) {
    return ResponseEntity.of(shop.find(sku));
  }

  @PostMapping("/products")
  @ResponseStatus(HttpStatus.CREATED)
  void add(@RequestParam String sku, @RequestParam String name, @RequestParam int stock) {
    shop.add(new Product(sku, name), stock);
  }

  @PostMapping("/products/{sku}/orders")
  ResponseEntity<Void> order(@PathVariable String sku) {
    return new ResponseEntity<>(shop.sell(sku) ? HttpStatus.CREATED : HttpStatus.CONFLICT);
  }

  // The product exists already, or its stock is negative.
  @ExceptionHandler(DataIntegrityViolationException.class)
  @ResponseStatus(HttpStatus.BAD_REQUEST)
  void refuse() {}
}
