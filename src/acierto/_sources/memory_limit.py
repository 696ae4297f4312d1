"""How much memory a tally may take: what DuckDB would, which knows a container's limit."""

from functools import cache

ASK_LIMIT = "SELECT current_setting('memory_limit')"


def in_bytes(limit: str) -> int:
    """From DuckDB's answer, such as 18.8 GiB."""
    amount, unit = limit.split()
    return int(float(amount) * 1024 ** "bKMGTP".index(unit[0]))


@cache
def spare_memory() -> int:
    import duckdb  # slow to import, and most engines never ask

    with duckdb.connect() as connection:
        return in_bytes(connection.execute(ASK_LIMIT).fetchall()[0][0])
