"""The README's tables, made by SQLAlchemy and by a migration that Alembic wrote."""

from datetime import datetime
from types import SimpleNamespace
from uuid import UUID

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata, produce_migrations, render_python_code
from alembic.migration import MigrationContext
from alembic.operations import Operations
from psycopg.conninfo import conninfo_to_dict
from samples import KEYS, ROWS, each_key
from sqlalchemy.orm import DeclarativeBase, Session, mapped_column
from support import code_blocks, readme_section

import pgbloomfilter.sqlalchemy
from pgbloomfilter import Filter
from pgbloomfilter.sqlalchemy import BF, CBF, CF, may_contain

pytestmark = pytest.mark.filterwarnings("error::sqlalchemy.exc.SAWarning")


@pytest.fixture
def connection(db):
    engine = sa.create_engine(
        "postgresql+psycopg://", connect_args=conninfo_to_dict(db.conninfo), poolclass=sa.NullPool)
    with engine.begin() as connection:
        yield connection


@pytest.fixture
def readme():
    names = {}
    exec(code_blocks(readme_section("SQLAlchemy"), "python")[0], names)
    return SimpleNamespace(**names)


def test_readme(connection, readme):
    readme.metadata.create_all(connection)
    assert connection.scalar(readme.probe_index) is False
    connection.execute(readme.make_report)
    connection.execute(readme.orders.insert(), {"sku": "sku-1"})
    connection.execute(readme.make_report)
    assert "sku-1" in Filter(connection.scalars(readme.find_reports).one())
    assert connection.scalar(readme.probe_index) is True


def test_migration(connection, readme):
    context = MigrationContext.configure(connection)
    code = render_python_code(produce_migrations(context, readme.metadata).upgrade_ops)
    names = {"op": Operations(context), "sa": sa, "pgbloomfilter": pgbloomfilter}
    exec(f"if True:\n    {code}", names)

    assert compare_metadata(context, readme.metadata) == []
    assert isinstance(sa.inspect(connection).get_columns("reports")[0]["type"], BF)
    assert connection.scalars(sa.text("""
        SELECT split_part(indexdef, 'USING ', 2) FROM pg_indexes
        WHERE tablename = 'orders' ORDER BY 1""")).all() == [
            "bloomfilter (sku) WITH (recent_keys='65536')", "bloomskip (trace)"]


def test_migration_keeps_named_filters(connection):
    connection.exec_driver_sql("""
        CREATE SCHEMA other;
        SELECT bloom_reserve('crawled'), cbf_reserve('other.counted', 100);
        CREATE TABLE unwanted (bloom_data bytea)""")
    options = {"include_schemas": True}
    exec(code_blocks(readme_section("SQLAlchemy"), "python")[1], {
        "connection": connection, "target_metadata": None,
        "context": SimpleNamespace(configure=options.update)})
    changes = compare_metadata(MigrationContext.configure(connection, opts=options), sa.MetaData())
    assert [(change, table.name) for change, table in changes] == [("remove_table", "unwanted")]


@pytest.mark.parametrize("kind, key, other", [
    (BF, 2**40, 1), (CBF, UUID(int=1), UUID(int=2)), (CF, b"\0", b"\1"),
], ids=["bf", "cbf", "cf"])
def test_models(connection, kind, key, other):
    class Base(DeclarativeBase):
        pass

    class Row(Base):
        __tablename__ = "rows"
        id = mapped_column(sa.Integer, primary_key=True)
        keys = mapped_column(kind)

    Base.metadata.create_all(connection)
    session = Session(connection)
    raw = session.scalar(sa.select(getattr(sa.func, f"{kind.sql_type}_agg")(key, 100)))
    session.add_all([Row(keys=raw), Row(keys=Filter(raw)), Row()])
    assert session.scalars(sa.select(Row.keys).order_by(Row.id)).all() == [raw, raw, None]

    for probe, count in (key, 2), (other, 0):
        assert session.query(Row).where(Row.keys.may_contain(probe)).count() == count
    assert session.scalar(sa.select(sa.literal(raw, kind).may_contain(key))) is True
    union = getattr(sa.func, f"{kind.sql_type}_union_agg")(Row.keys)
    assert key in Filter(session.scalar(union))
    ids = sa.select(sa.func.bf_agg(Row.id)).correlate(None).scalar_subquery()
    assert session.query(Row).where(may_contain(ids, Row.id)).count() == 3


def run_as_literal(db, statement):
    """As Alembic's --sql writes it, with no connection."""
    dialect = sa.make_url("postgresql+psycopg://").get_dialect()(paramstyle="named")
    return db.run(str(statement.compile(dialect=dialect, compile_kwargs={"literal_binds": True})))


@each_key([*KEYS, *ROWS, ("timestamp '2024-02-29'", datetime(2024, 2, 29), datetime(2024, 3, 1))])
def test_keys(db, connection, sql, key, other):
    db.run(f"SELECT bloom_reserve('named', 100, 1e-9), bloom_add('named', {sql})")
    known = sa.literal(db.value(f"SELECT bf_agg({sql}, 100, 1e-9)"), BF)

    def probes(key):
        return sa.select(known.may_contain(key), sa.func.bloom_contains("named", key))

    for each, found in (key, True), (other, False):
        assert connection.execute(probes(each)).one() == (found, found)
        assert run_as_literal(db, probes(each)).fetchone() == (found, found)
        if not isinstance(each, tuple):
            late = probes(sa.bindparam("key"))
            assert connection.execute(late, {"key": each}).one() == (found, found)


def test_arrays_and_literals(db, connection):
    table = sa.Table("weeks", sa.MetaData(), sa.Column("one", BF), sa.Column("many", sa.ARRAY(BF)))
    table.create(connection)
    connection.execute(sa.text("COMMIT"))
    raw = db.value("SELECT bf_agg(1)::bytea")
    insert = table.insert().values(one=Filter(raw), many=[raw, None])
    connection.execute(insert)
    run_as_literal(db, insert)
    assert connection.execute(sa.select(table)).all() == [(raw, [raw, None])] * 2
    assert connection.scalar(sa.select(sa.func.array_agg(table.c.one))) == [raw, raw]
    assert connection.scalar(sa.select(sa.func.array_agg(table.c.many))) == [[raw, None]] * 2
    assert connection.scalar(sa.select(sa.cast([], sa.ARRAY(BF)))) == []
    assert connection.scalar(sa.select(sa.cast(["{"], sa.ARRAY(sa.Text)))) == ["{"]

    reflected = sa.Table("weeks", sa.MetaData(), autoload_with=connection)
    assert connection.scalar(sa.select(reflected.c.many)) == [raw, None]
