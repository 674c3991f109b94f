"""Writes TPC-H's tables and queries into the current directory, with DuckDB's generator.

    python3 tpch.py SCALE_FACTOR
"""

import sys
from pathlib import Path

import duckdb


def main(scale_factor: float) -> None:
    database = duckdb.connect()
    database.execute("CALL dbgen(sf = ?)", [scale_factor])
    with open("load.sql", "w") as load:
        for table, create in database.sql("SELECT table_name, sql FROM duckdb_tables()").fetchall():
            database.table(table).write_csv(f"{table}.csv", header=False)
            load.write(f"{create}\n\\copy {table} FROM {table}.csv (FORMAT csv, FREEZE)\n")
    for number, query in database.sql("FROM tpch_queries()").fetchall():
        Path(f"Q{number}").write_text(query.rstrip("; \n"))


if __name__ == "__main__":
    main(float(sys.argv[1]))
