package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;

import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.test.web.servlet.RequestBuilder;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.context.WebApplicationContext;
import pgbloomfilter.Guard;
import pgbloomfilter.NamedFilter;

@SpringBootTest
class ShopTest {
  private final String sku = UUID.randomUUID().toString();

  @Autowired private WebApplicationContext context;
  @Autowired private JdbcTemplate jdbc;
  @Autowired private TransactionTemplate transactions;
  @Autowired private Shop shop;
  @Autowired private Guard known;
  @Autowired private NamedFilter inStock;

  private MockHttpServletResponse send(RequestBuilder request) throws Exception {
    return MockMvcBuilders.webAppContextSetup(context)
        .build()
        .perform(request)
        .andReturn()
        .getResponse();
  }

  private int add(int stock) throws Exception {
    return send(post("/products?sku={sku}&name=Mug&stock={stock}", sku, stock)).getStatus();
  }

  private int order() throws Exception {
    return send(post("/products/{sku}/orders", sku)).getStatus();
  }

  @Test
  void aProductIsTurnedAwayOnlyUntilItIsInserted() throws Exception {
    long before = known.status().turnedAway();
    assertEquals(404, send(get("/products/unknown")).getStatus());
    assertEquals(before + 1, known.status().turnedAway());

    assertEquals(404, send(get("/products/" + sku)).getStatus());
    jdbc.update("INSERT INTO products VALUES (?, 'Mug', 0)", sku);
    assertEquals(200, send(get("/products/" + sku)).getStatus());
  }

  @Test
  void aLookupIsCached() throws Exception {
    assertEquals(201, add(1));
    assertEquals(400, add(1));
    String expected = "{\"sku\":\"" + sku + "\",\"name\":\"Mug\"}";
    assertEquals(expected, send(get("/products/" + sku)).getContentAsString());
    jdbc.update("UPDATE products SET name = 'Jug' WHERE sku = ?", sku);
    assertEquals(expected, send(get("/products/" + sku)).getContentAsString());
  }

  @Test
  void aProductLeavesTheFilterWhenItSellsOut() throws Exception {
    add(2);
    assertEquals(201, order());
    assertTrue(inStock.mightContain(sku));
    assertEquals(201, order());
    assertFalse(inStock.mightContain(sku));
    assertEquals(409, order());
  }

  @Test
  void aSaleThatRollsBackLeavesItInStock() throws Exception {
    add(1);
    transactions.executeWithoutResult(transaction -> {
      assertTrue(shop.sell(sku));
      assertFalse(inStock.mightContain(sku));
      transaction.setRollbackOnly();
    });
    assertEquals(201, order());
  }
}
