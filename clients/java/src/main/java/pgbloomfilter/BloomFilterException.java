package pgbloomfilter;

import java.sql.SQLException;

/** A failed call to the database. It is unchecked, so Spring rolls the transaction back. */
public final class BloomFilterException extends RuntimeException {
  private static final long serialVersionUID = 1;

  BloomFilterException(String context, Throwable cause) {
    super(context + ": " + cause.getMessage(), cause);
  }

  /** Returns the SQLSTATE, such as 40001 for a transaction to retry, or null if there is none. */
  public String getSQLState() {
    SQLException error = Sql.errorWithState(getCause());
    return error == null ? null : error.getSQLState();
  }
}
