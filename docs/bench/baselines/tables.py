"""Joins or compares two Parquet files by id with DuckDB: tables.py join|diff A B."""
import sys

import duckdb

work, a, b = sys.argv[1:]
if work == "join":
    duckdb.sql(f"COPY (SELECT * FROM '{a}' JOIN '{b}' USING (id)) TO 'joined.parquet'")
else:
    print(duckdb.sql(f"""
        SELECT count_if(a.id IS NULL), count_if(b.id IS NULL), count_if(a.label != b.label OR a.x != b.x), max(abs(a.x - b.x))
        FROM '{a}' a FULL JOIN '{b}' b ON a.id = b.id""").fetchall())
