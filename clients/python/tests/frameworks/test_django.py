"""The README's models, through real migrations."""

import sys
from uuid import UUID

import django
import pytest
from django.conf import settings
from django.core import serializers
from django.core.management import call_command
from django.db import IntegrityError, connection
from django.db.models import F, Func, Q, Value
from django.forms import modelform_factory
from samples import KEYS, ROWS, each_key
from servers import HOST, PASSWORD
from support import code_blocks, readme_section

from pgbloomfilter import Filter
from pgbloomfilter import django as bloom

FIRST_MIGRATION = """
from django.db import migrations
from pgbloomfilter.django import BloomFilterExtension

class Migration(migrations.Migration):
    operations = [BloomFilterExtension()]
"""

MORE_MODELS = """
from django.db.models.functions import Lower
from pgbloomfilter.django import CbfField, CfField

class Draft(models.Model):
    optional = BfField(null=True, blank=True, editable=True)
    blank = CbfField(blank=True, editable=True)
    needed = BfField(editable=True)

class Tally(models.Model):
    name = models.TextField(default="")
    counted = CbfField(null=True)
    cuckoo = CfField(null=True)

    class Meta:
        indexes = [
            BloomFilterIndex(Lower("name"), name="names", error_rate=1e-9, capacity=10**6,
                             condition=models.Q(id__gt=0)),
            BloomSkipIndex(fields=["name", "id"]),
        ]
"""


@pytest.fixture(scope="module")
def shop(server, tmp_path_factory):
    app = tmp_path_factory.mktemp("project") / "shop"
    (app / "migrations").mkdir(parents=True)
    (app / "migrations/__init__.py").touch()
    (app / "migrations/0001_extension.py").write_text(FIRST_MIGRATION)
    (app / "models.py").write_text(code_blocks(readme_section("Django"), "python")[0] + MORE_MODELS)
    sys.path.append(str(app.parent))

    with server.database("postgres") as postgres:
        postgres.run("CREATE DATABASE shop")
    settings.configure(
        INSTALLED_APPS=["shop"],
        DATABASES={"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "shop",
                               "HOST": HOST, "PORT": server.port, "USER": "postgres",
                               "PASSWORD": PASSWORD}},
    )
    django.setup()
    call_command("check", databases=["default"], verbosity=0)
    call_command("makemigrations", "shop", verbosity=0)
    call_command("migrate", verbosity=0)
    from shop import models

    models.Order.objects.bulk_create(
        models.Order(sku=f"sku-{n}", trace=UUID(int=n)) for n in range(1, 4))
    yield models
    call_command("migrate", "shop", "zero", verbosity=0)
    connection.close()


def test_migrations(shop):
    call_command("makemigrations", "--check", verbosity=0)
    with connection.cursor() as cursor:
        cursor.execute("""SELECT split_part(indexdef, 'USING ', 2) FROM pg_indexes
                          WHERE indexdef ~ 'bloom' ORDER BY 1""")
        assert [row[0] for row in cursor] == [
            "bloomfilter (lower(name)) WITH (error_rate='1e-09', capacity='1000000') "
            "WHERE (id > 0)",
            "bloomfilter (sku) WITH (recent_keys='65536')",
            "bloomskip (name, id)",
            "bloomskip (trace)",
        ]


def test_plain_filters(shop):
    orders, reports = shop.Order.objects, shop.Report.objects
    for sku in "sku-1", "sku-2":
        reports.create(**orders.aggregate(skus=bloom.BfAgg("sku", 100, filter=Q(sku=sku))))
    assert "sku-1" in Filter(reports.get(skus__may_contain="sku-1").skus)
    assert not reports.filter(skus__may_contain="sku-3").exists()

    union = reports.aggregate(all=bloom.UnionAgg("skus"))["all"]
    for known in Value(union, bloom.BfField()), Value(Filter(union), bloom.BfField()):
        assert orders.filter(bloom.MayContain(known, F("sku"))).count() == 2
    assert orders.filter(bloom.MayContain(reports.values("skus")[:1], F("sku"))).count() == 1


def test_other_filters(shop):
    tallies = shop.Tally.objects
    made = shop.Order.objects.aggregate(
        counted=bloom.CbfAgg("id"), cuckoo=bloom.CfAgg("trace", error_rate=1e-6))
    tallies.bulk_create([shop.Tally(**made), shop.Tally()])
    found = tallies.get(counted__may_contain=1, cuckoo__may_contain=UUID(int=1))
    assert (found.counted, found.cuckoo) == (made["counted"], made["cuckoo"])
    assert tallies.get(counted=None).cuckoo is None
    assert not tallies.filter(counted__may_contain=2**40).exists()
    assert 1 in Filter(tallies.aggregate(all=bloom.UnionAgg("counted"))["all"])


def test_probing_an_index(shop):
    orders = shop.Order.objects
    assert orders.filter(bloom.BloomContains("skus_known", "sku")).count() == 3
    assert orders.filter(bloom.BloomContains("skus_known", Value("none"))).count() == 0


def select(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchone()[0]


@each_key(KEYS + ROWS)
def test_keys(shop, sql, key, other):
    raw = select(f"SELECT bf_agg({sql}, 100, 1e-9)::bytea")
    draft = shop.Draft.objects.filter(pk=shop.Draft.objects.create(needed=raw).pk)
    assert [draft.filter(needed__may_contain=each).count() for each in (key, other)] == [1, 0]

    name = f"named{draft.get().pk}"
    select(f"SELECT bloom_reserve('{name}', 100, 1e-9), bloom_add('{name}', {sql})")
    probes = [bloom.BloomContains(name, Value(each)) for each in (key, other)]
    assert [draft.filter(probe).count() for probe in probes] == [1, 0]


def test_forms(shop):
    form = modelform_factory(shop.Draft, fields="__all__")
    raw = select("SELECT bf_agg(1)::bytea")
    draft = shop.Draft.objects.create(optional=Filter(raw), needed=raw)

    shown = {field.name: field.value() for field in form(instance=draft)}
    assert shown["optional"] in str(form(instance=draft))
    unchanged = form(shown, instance=draft)
    assert unchanged.is_valid() and not unchanged.has_changed()
    unchanged.save().refresh_from_db()
    assert (draft.optional, draft.needed) == (raw, raw)

    form({"optional": " ", "blank": "", "needed": f" {shown['needed']}\n"}, instance=draft).save()
    draft.refresh_from_db()
    assert draft.optional is None and 1 not in Filter(draft.blank) and draft.needed == raw

    for wrong in "", "junk", "\u00e9", "\\xzz", shown["needed"][:-2], shown["blank"]:
        assert list(form({"needed": wrong}).errors) == ["needed"]
    foreign = "bf_empty(10, format => 'go', key_encoding => 'int64be')"
    assert form({"needed": select(f"SELECT {foreign}::text")}).is_valid()


@pytest.mark.parametrize("kind", [bloom.BfField, bloom.CbfField, bloom.CfField])
def test_new_blank_field(shop, kind):
    shop.Draft.objects.create(needed=select("SELECT bf_agg(1)"))
    field = kind(blank=True)
    field.set_attributes_from_name(f"new_{kind.sql_type}")
    with connection.schema_editor() as editor:
        editor.add_field(shop.Draft, field)
    stored = select(f"SELECT {field.column}::bytea FROM shop_draft")
    with connection.schema_editor() as editor:
        editor.remove_field(shop.Draft, field)
    assert stored == field.get_default()
    assert stored == select(f"SELECT {kind.sql_type}_union_agg(NULL)::bytea")


def test_forgotten_field_is_not_an_empty_filter(shop):
    with pytest.raises(IntegrityError, match="needed"):
        shop.Draft.objects.create()


@pytest.mark.parametrize("language", ["json", "xml"])
def test_serializing(shop, language):
    raw = select("SELECT bf_agg(1)::bytea")
    drafts = [shop.Draft(needed=form) for form in (raw, Filter(raw), "\\x" + raw.hex())]
    loaded = serializers.deserialize(language, serializers.serialize(language, drafts))
    assert [(each.object.needed, each.object.optional) for each in loaded] == [(raw, None)] * 3


def test_arrays(shop):
    from django.contrib.postgres.aggregates import ArrayAgg
    from django.contrib.postgres.fields import ArrayField

    raw = select("SELECT bf_agg(1)::bytea")
    draft = shop.Draft.objects.filter(pk=shop.Draft.objects.create(needed=raw).pk)
    array = Func(Value([Filter(raw), None], ArrayField(bloom.BfField())), function="")
    # The first connection made the extension, and the second finds it there.
    for _ in range(2):
        assert draft.aggregate(all=ArrayAgg("needed")) == {"all": [raw]}
        assert draft.values_list(array, flat=True).get() == [raw, None]
        connection.close()
