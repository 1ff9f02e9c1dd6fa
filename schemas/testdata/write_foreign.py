"""Writes tables into a folder as pyarrow, pandas, Polars and DuckDB do.

A file that pyarrow cannot read has its expected values beside it, in NAME.want.
"""
import datetime as dt
import decimal
import os
import random
import sys

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

os.chdir(sys.argv[1])
rng = random.Random(1)
ROWS = 400


def write_feather(table, name, compression=None):
    with pa.ipc.new_file(name, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as file:
        file.write_table(table, max_chunksize=300)


def maybe(make):
    return None if rng.random() < 0.15 else make()


def column(make, type):
    return pa.array([maybe(make) for _ in range(ROWS)], type)


def some(make):
    return lambda: [maybe(make) for _ in range(rng.randrange(4))]


def word():
    return rng.choice(["", "a", "Zoë", "a longer text than twelve bytes"])


def whole(bits):
    return lambda: rng.randrange(-(2**bits), 2**bits)


def digits(n):
    return lambda: decimal.Decimal(f"{rng.randrange(-10**n + 1, 10**n)}e-2")


point = pa.struct([("x", pa.float64()), ("tags", pa.list_(pa.string())), ("t", pa.timestamp("us"))])


def a_point():
    return {"x": maybe(rng.random), "tags": maybe(some(word)), "t": maybe(whole(50))}


types = pa.table({
    "bool": column(lambda: rng.random() < 0.5, pa.bool_()),
    "i8": column(whole(7), pa.int8()),
    "i32": column(whole(31), pa.int32()),
    "i64": column(whole(63), pa.int64()),
    "u32": column(lambda: rng.getrandbits(32), pa.uint32()),
    "u64": column(lambda: rng.getrandbits(64), pa.uint64()),
    "f16": column(rng.random, pa.float32()).cast(pa.float16()),
    "f32": column(rng.random, pa.float32()),
    "f64": column(rng.random, pa.float64()),
    "text": column(word, pa.string()),
    "large": column(word, pa.large_string()),
    "view": column(word, pa.string_view()),
    "category": column(word, pa.string()).dictionary_encode(),
    "bytes": column(lambda: rng.randbytes(rng.randrange(5)), pa.binary()),
    "fixed": column(lambda: rng.randbytes(3), pa.binary(3)),
    "decimal": column(digits(20), pa.decimal128(20, 2)),
    "decimal256": column(digits(45), pa.decimal256(45, 2)),
    "date": column(whole(14), pa.date32()),
    "date64": column(whole(14), pa.date32()).cast(pa.date64()),
    "clock": column(lambda: rng.randrange(86400), pa.time32("s")),
    "clock_us": column(lambda: rng.randrange(86400 * 10**6), pa.time64("us")),
    "local_s": column(whole(30), pa.timestamp("s")),
    "local_ns": column(whole(60), pa.timestamp("ns")),
    "paris": column(whole(40), pa.timestamp("ms", "Europe/Paris")),
    "duration": column(whole(40), pa.duration("us")),
    "nothing": pa.nulls(ROWS),
    "list": column(some(rng.random), pa.list_(pa.float64())),
    "large_list": column(some(some(word)), pa.large_list(pa.list_(pa.large_string()))),
    "nothings": column(some(lambda: None), pa.list_(pa.null())),
    "vector": pa.array([[rng.random()] * 2 for _ in range(ROWS)], pa.list_(pa.float32(), 2)),
    "struct": column(a_point, point),
    "structs": column(some(a_point), pa.list_(point)),
    "map": column(lambda: [(k, maybe(whole(9))) for k in "abc"[: rng.randrange(4)]], pa.map_(pa.string(), pa.int32())),
})
pages = dict(row_group_size=300, data_page_size=256, write_batch_size=100)
pq.write_table(types, "default.parquet")
pq.write_table(types.slice(0, 0), "empty.parquet")
for codec, version, dictionary in [("none", "1.0", False), ("brotli", "1.0", True), ("zstd", "2.0", True), ("lz4", "1.0", True), ("lz4", "2.0", False)]:
    # parquet-go refuses the count of nulls that pyarrow puts on such a page of a list of structs.
    table = types.drop(["structs"]) if (version, dictionary) == ("2.0", False) else types
    pq.write_table(table, f"{codec}-{version}.parquet", compression=codec, data_page_version=version, use_dictionary=dictionary, **pages)
pq.write_table(types, "encodings.parquet", use_dictionary=False, **pages, column_encoding={
    "i32": "BYTE_STREAM_SPLIT", "f32": "BYTE_STREAM_SPLIT", "f64": "BYTE_STREAM_SPLIT", "list.list.element": "BYTE_STREAM_SPLIT",
    "i64": "DELTA_BINARY_PACKED", "i8": "DELTA_BINARY_PACKED", "text": "DELTA_BYTE_ARRAY", "large": "DELTA_LENGTH_BYTE_ARRAY",
    "fixed": "DELTA_BYTE_ARRAY", "bool": "RLE"})
pq.write_table(types.select(["local_ns"]), "int96.parquet", use_deprecated_int96_timestamps=True, compression="lz4")
for codec in [None, "lz4", "zstd"]:
    write_feather(types, f"{codec}.feather", codec)
with pa.ipc.new_stream("stream.arrows", types.schema) as stream:
    stream.write_table(types, max_chunksize=300)

plain = pa.table({
    "id": ["007", "8", "x,\"y\"\nz"], "n": [1, -2, 3], "x": [0.5, None, 1e-7], "ok": [True, False, True],
})
dated = plain.append_column("day", [[dt.date(2024, 1, 2)] * 3]).append_column("at", [[dt.datetime(2024, 1, 2, 3, 4, 5, 600)] * 3])
rich = dated.append_column("v", [[[1.5, 2.0], [], [3.0]]]).append_column("took", [[dt.timedelta(seconds=90)] * 3])


def text(name, table, write):
    write(table, name)
    pq.write_table(table, name + ".want")


frame = rich.to_pandas().astype({"id": "category"}).assign(name=["a", None, "é"], utc=pd.Timestamp("2024-01-02", tz="UTC"))
frame.to_parquet("pandas.parquet")
frame.set_index("name").to_parquet("pandas-index.parquet")
frame.to_feather("pandas.feather")
text("pandas.csv", dated.add_column(0, "index", [[0, 1, 2]]), lambda _, name: dated.to_pandas().to_csv(name))
text("pandas.json", plain, lambda t, name: t.to_pandas().to_json(name))
for orient in ["records", "split", "table"]:
    text(f"pandas-{orient}.json", plain, lambda t, name: t.to_pandas().to_json(name, orient=orient, index=False))

frame = pl.from_arrow(rich).with_columns(
    kind=pl.col("id").cast(pl.Categorical), level=pl.Series(["a", "b", "a"], dtype=pl.Enum(["a", "b"])),
    pair=pl.concat_list("n", "n").list.to_array(2), both=pl.struct("id", "n"), long=pl.col("id") + " is more than twelve bytes", none=None)
frame.write_parquet("polars.parquet")
frame.write_ipc("polars.feather")
frame.write_ipc_stream("polars.arrows")
text("polars.csv", dated, lambda t, name: pl.from_arrow(t).write_csv(name))
text("polars.json", plain, lambda t, name: pl.from_arrow(t).write_json(name))
text("polars.jsonl", plain, lambda t, name: pl.from_arrow(t).write_ndjson(name))

query = """select i, i / 7 as x, 'row ' || i as text, 1.25 as exact, [i / 3, null] as v, {'a': i} as s, map(['k'], [i]) as m,
    timestamp '2024-01-02 03:04:05' as local, timestamptz '2024-01-02 03:04:05+02' as zoned, 'b'::enum('a', 'b') as level, null as none
    from range(300) t(i)"""
duckdb.sql(f"copy ({query}) to 'duckdb.parquet'")
duckdb.sql(f"copy ({query}) to 'duckdb-v2.parquet' (parquet_version v2)")
uuid = "00112233-4455-6677-8899-aabbccddeeff"
text("duckdb-uuid.parquet", pa.table({"u": [uuid], "j": ["[1]"]}), lambda _, name: duckdb.sql(f"copy (select '{uuid}'::uuid u, '[1]'::json j) to '{name}'"))
text("duckdb.csv", rich.drop(["took"]), lambda t, name: duckdb.sql(f"copy t to '{name}'"))
text("duckdb.json", plain, lambda t, name: duckdb.sql(f"copy t to '{name}'"))

# DuckDB's version 2 takes differences of 32-bit numbers in 64 bits, which pyarrow cannot read.
query = """select (4294967295 - hash(i) % 4000000000)::uinteger as u32, (u32::bigint - 2147483648)::integer as i32,
    hash(i) as u64, (u32 % 65536)::usmallint as u16, if(i % 7 = 0, null, i32) as gaps, [i32, null, -1 - i32] as list,
    {'u': u32} as s, (i32 // 4 * 0.01)::decimal(9, 2) as exact, date '2000-01-01' + i::integer as day from range(5000) t(i)"""
text("duckdb-delta.parquet", pa.table(duckdb.sql(query)),
     lambda _, name: duckdb.sql(f"copy ({query}) to '{name}' (parquet_version v2, row_group_size 2048)"))
assert pq.read_metadata("duckdb-delta.parquet").row_group(0).column(0).encodings == ("DELTA_BINARY_PACKED",)

far = [dt.datetime(9999, 12, 31, 23, 59, 59, 999999), None, dt.datetime(1, 1, 1), dt.datetime(1969, 12, 31, 23, 59, 59, 1)]
far = pa.table({"at": far, "list": [[t] for t in far], "struct": [{"t": t} for t in far]})
text("int96-far.parquet", far, lambda t, name: pq.write_table(t, name, use_deprecated_int96_timestamps=True, row_group_size=3))

ranged = pd.DataFrame({"x": range(ROWS)}, index=pd.RangeIndex(1000, -199, -3, name="id"))
restored = pa.Table.from_pandas(ranged, preserve_index=True)
text("pandas-range.parquet", restored, lambda _, name: ranged.to_parquet(name, row_group_size=150))
text("pandas-range.feather", restored, lambda _, name: ranged.to_feather(name, chunksize=150))
pq.write_table(pa.Table.from_pandas(ranged).slice(5), "pandas-range-of-another-length.parquet")
ranged.assign(id=7).to_parquet("pandas-range-named-as-a-column.parquet")
ranged.rename_axis(None).to_parquet("pandas-range-unnamed.parquet")

pq.write_table(pa.table({"d": pa.array([1], pa.decimal32(3, 1)), "took": [dt.timedelta(seconds=90)]}), "decimal32.parquet")

os.mkdir("refused")
duckdb.sql("copy (select 1 as n, interval 1 month as odd) to 'refused/interval.parquet'")
write_feather(pa.table({"n": [1], "odd": pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([1])])}), "refused/union.feather")
write_feather(pa.table({"n": [1], "odd": pa.array([1], pa.decimal32(3, 1))}), "refused/decimal32.feather")
pl.DataFrame({"n": [1], "odd": pl.Series([1], dtype=pl.Int128)}).write_ipc("refused/int128.feather")
for name, odd in dict(int128=pl.Series([1], dtype=pl.Int128), int128s=pl.Series([[1]], dtype=pl.List(pl.Int128))).items():
    pl.DataFrame({"took": [dt.timedelta(seconds=90)], "odd": odd}).write_parquet(f"refused/{name}.parquet")
write_feather(pa.table({"odd": pa.array([86_400_000 << 32], pa.date64())}), "refused/far-date.feather")
pq.write_table(pa.table({"odd": pa.array([10**13], pa.timestamp("s"))}), "refused/far-int96.parquet",
               use_deprecated_int96_timestamps=True)
