package example.shop;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** A service whose work is whatever the load test asks for. */
@SpringBootApplication
@RestController
public class Shop {
  private final JdbcTemplate database;

  Shop(JdbcTemplate database) {
    this.database = database;
  }

  /** Holds a database connection for query ms, a thread for block ms more, then computes. */
  @GetMapping("/")
  String work(
      @RequestParam(defaultValue = "0") int query,
      @RequestParam(defaultValue = "0") int block,
      @RequestParam(defaultValue = "0") int compute)
      throws InterruptedException {
    if (query > 0) {
      database.queryForObject("SELECT SLEEP(?)", Integer.class, query / 1000.0);
    }
    if (block > 0) {
      Thread.sleep(block);
    }
    long hash = 1;
    for (int i = 0; i < compute; i++) {
      hash = hash * 6364136223846793005L + (hash >>> 17) + i;
    }
    return Long.toString(hash);
  }

  public static void main(String[] arguments) {
    SpringApplication.run(Shop.class, arguments);
  }
}
