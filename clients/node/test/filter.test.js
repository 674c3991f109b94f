// A Filter gives the server's answers, and refuses what it can't answer.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { inspect } from 'node:util';
import { xxh3 } from '@node-rs/xxhash';
import pg from 'pg';
import { Filter } from 'pg-bloomfilter';

import { Cluster } from './cluster.js';

let db;
before(async () => {
  db = await Cluster.create();
  await db.sql('CREATE EXTENSION bloomfilter');
});
after(() => db.destroy());

const bytesOf = async (filter, values) =>
  (await db.sql(`SELECT (${filter})::bytea AS raw`, values))[0].raw;

// An unsized filter holds whole hashes, so it has no false positives to hide a wrong encoding.
const exactly = async (key, values) =>
  new Filter(await bytesOf(`bf_add((SELECT bf_union_agg(NULL)), ${key})`, values));

const vectors = (file) =>
  JSON.parse(readFileSync(new URL(`../../../test/vectors/${file}`, import.meta.url)));

for (const { name, family, types, filter: hex, keys, texts } of vectors('keys.json')) {
  test(`vectors of keys: ${name}`, async () => {
    const filter = new Filter(`\\x${hex}`);
    const takesText = !['interval', 'jsonb'].includes(family);
    for (const { key, found } of [...(takesText ? keys : []), ...texts])
      assert.equal(filter.has(key), found, inspect(key));

    // Each key again, as node-postgres returns it.
    const text = `SELECT ${types.map((type, i) => `$${i + 1}::${type}`)}`;
    for (const { key, found } of keys) {
      const [row] = (await db.admin.query({ text, values: [key].flat(), rowMode: 'array' })).rows;
      const has = () => filter.has(family === 'row' ? row : row[0]);
      if (family === 'jsonb' && /^(null|")/.test(key)) assert.throws(has, TypeError, key);
      else if (!/^\d{4}-.*\.000001$/.test(key)) assert.equal(has(), found, inspect(row));
    }
  });
}

for (const { name, filter: hex, added, last, false_positives: rest } of vectors('filters.json')) {
  test(`vectors of filters: ${name}`, () => {
    const filter = new Filter(`\\x${hex}`);
    const keys = Array.from({ length: last }, (_, i) => i + 1);
    const found = keys.filter((key) => filter.has(key));
    assert.deepEqual(found, [...keys.slice(0, added), ...rest]);
  });
}

for (const { name, filter: hex } of vectors('foreign.json')) {
  test(`vectors of other libraries: ${name}`, () =>
    assert.throws(() => new Filter(`\\x${hex}`), /another library's format/));
}

const UUID = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11';
const DATES = [
  '2024-02-29T00:00Z',
  '2024-02-29T23:59:59.999Z',
  '1999-12-31T00:00Z',
  '1999-12-31T12:00Z',
  '2000-01-01T00:00Z',
].map((text) => new Date(text));

// For each type: keys that must hash as they do when node-postgres sends them, and keys to refuse.
const KEYS = {
  numeric: [
    [
      0,
      -0,
      42,
      -42n,
      '42',
      ' +042.00 ',
      '4.2E1',
      '-0.0',
      0.1,
      1e-7,
      '.5',
      '5.',
      '-1.50',
      '1e30',
      2 ** 53 - 1,
      '9007199254740993',
      2n ** 63n - 1n,
      2n ** 63n,
      -(2n ** 63n),
      -(2n ** 63n) - 1n,
      '-9223372036854775808.0',
      NaN,
      'nan',
      -Infinity,
      '+inf',
    ],
    [
      2 ** 53,
      -1e21,
      '',
      ' ',
      '.',
      '4 2',
      '42n',
      '1e999999999',
      true,
      [42],
      {},
      new Date(),
      Buffer.of(1),
    ],
  ],
  text: [
    ['', 'a ', 'A', 'café', 'cafe\u0301', '😀', 'long'.repeat(500)],
    [42, 42n, '\ud83d', 'a\ude00', 'a\0', Buffer.of(97)],
  ],
  bpchar: [
    ['', '  ', 'a  ', ' a  b ', 'a\t'],
    [1, '\ud83d '],
  ],
  uuid: [
    ['0'.repeat(32), UUID, UUID.toUpperCase(), `{${UUID}}`, UUID.replaceAll('-', '')],
    [UUID.slice(1), `{${UUID}`, `${UUID}0`, 1, Buffer.alloc(16)],
  ],
  bytea: [
    [Buffer.of(), Buffer.of(0, 255), Uint8Array.of(1, 2, 3).subarray(1), '\\x00Ff', 'plain'],
    [1, [1], '\\x0', 'a\\000', 'é'],
  ],
  boolean: [
    [true, false, 'T', ' off '],
    [0, 1, '', 'maybe'],
  ],
  date: [
    [...DATES, '2024-02-29', '0001-01-01', Infinity, '-infinity'],
    ['2023-02-29', '02/03/2024', 'today', 0, NaN, new Date(NaN)],
  ],
  timestamp: [
    [...DATES, '2024-02-29', '1969-12-31T23:59:59.000001', '2024-02-29 12:00:00.5', -Infinity],
    ['2024-02-29 12:00Z', 1],
  ],
  timestamptz: [
    [
      ...DATES,
      '2024-02-29T12:00:00.123Z',
      '2024-02-29 12:00-03:30',
      '2024-02-29 12:00:01+0545',
      Infinity,
    ],
    ['2024-02-29 12:00', '2024-02-29 12:61Z', Date.now()],
  ],
  inet: [
    [
      '10.1.2.3',
      '10.1.2.3/8',
      '0.0.0.0/0',
      '::',
      '::1',
      '1::/16',
      '2001:DB8:0:1:2:3:4:5',
      '::ffff:1.2.3.4',
      '::1.2.3.4',
    ],
    ['10.1.2', '010.1.2.3', '10.1.2.3/33', '::/129', 'fe80::1%eth0', 1],
  ],
  macaddr: [
    [
      '00:00:00:00:00:00',
      '08:00:2B:01:02:03',
      '08-00-2b-01-02-03',
      '0800.2b01.0203',
      '08002b010203',
    ],
    ['08:00:2b:01:02', 1],
  ],
  macaddr8: [
    ['00:00:00:00:00:00:00:00', '08:00:2B:01:02:03', '0800.2b01.0203.0405'],
    ['08:00:2b:01:02:03:04', 1],
  ],
  time: [
    ['00:00', '24:00:00', '23:59:59.999999', ' 01:02:03.5 '],
    ['24:00:01', '12:60', '12:00+02', '12:00:00.0000001', 'now', 0, new Date()],
  ],
  timetz: [
    ['12:00Z', '13:00+01', '24:00:00-03:30', '12:00:00.5 -00:00:01'],
    ['12:00', '12:00+16', '12:00 CET', '25:00+00'],
  ],
  jsonb: [
    [
      {},
      false,
      -0,
      1200,
      -0.015,
      1e-7,
      10n ** 30n,
      { é: [null, true, []], z: '😀', ab: { '': 1.5 }, 10: 1, 9: 2, ['a'.repeat(256)]: 3 },
      { '😀': 1, '\uffffa': 2 },
    ],
    ['1', '{}', NaN, [2 ** 53], [undefined], Array(1), { a: new Date() }, { '\ud83d': 1 }, new Map()],
  ],
  real: [
    [
      0,
      -0,
      0.1,
      '0.1',
      7.038531e-26,
      -7.038531e-26,
      16777217,
      '16777217.00000000000000001',
      1e-45,
      NaN,
      -Infinity,
    ],
    [1e39, 1e-50, 1n, ''],
  ],
  float8: [
    [
      0,
      -0,
      '-0',
      0.1,
      5e-324,
      Number.MAX_VALUE,
      NaN,
      Buffer.alloc(8, 255).readDoubleLE(),
      Infinity,
    ],
    ['1e400', 1n, true],
  ],
};

for (const [type, [keys, refused]] of Object.entries(KEYS)) {
  test(`keys of ${type}`, async () => {
    for (const key of keys) assert.ok((await exactly(`$1::${type}`, [key])).has(key), inspect(key));
    const filter = await exactly(`$1::${type}`, [keys[0]]);
    assert.ok(keys.some((key) => !filter.has(key)));
    for (const key of [...refused, null, undefined])
      assert.throws(() => filter.has(key), TypeError, inspect(key));
  });
}

test('a Date is the key that node-postgres sends, in any time zone', async (t) => {
  t.after(() => {
    delete process.env.TZ;
    pg.defaults.parseInputDatesAsUTC = false;
  });
  for (const [zone, utc] of [
    ['America/St_Johns', false],
    ['Pacific/Auckland', false],
    ['Pacific/Auckland', true],
  ]) {
    process.env.TZ = zone;
    pg.defaults.parseInputDatesAsUTC = utc;
    for (const type of ['date', 'timestamp', 'timestamptz']) {
      for (const key of DATES)
        assert.ok((await exactly(`$1::${type}`, [key])).has(key), `${zone} ${type} ${key}`);
    }
  }
});

test('a Date that node-postgres sends as another instant is refused', async (t) => {
  t.after(() => {
    delete process.env.TZ;
    pg.defaults.parseInputDatesAsUTC = false;
  });
  process.env.TZ = 'America/New_York';
  const key = new Date('1850-01-01T00:00Z');
  const sent = await exactly('$1::timestamptz', [key]);
  assert.ok(!sent.has(key.toISOString()));
  assert.throws(() => sent.has(key), /offset from UTC has seconds/);

  pg.defaults.parseInputDatesAsUTC = true;
  assert.ok((await exactly('$1::timestamptz', [key])).has(key));
});

test('an interval is the object that node-postgres returns', async () => {
  for (const text of ['0', '1 year 2 mons -3 days 04:05:06.007008', '-25:00:00.000001', '-1 mon']) {
    const [{ key }] = await db.sql('SELECT $1::interval AS key', [text]);
    assert.ok((await exactly('$1::interval', [text])).has(key), text);
  }
  const day = await exactly("interval '1 day'");
  assert.deepEqual([day.has({ hours: 24 }), day.has({ days: -1 })], [true, false]);
  for (const key of ['1 day', 1, { day: 1 }, { days: 0.5 }, { milliseconds: 1e-4 }, new Date(), null])
    assert.throws(() => day.has(key), TypeError, inspect(key));

  // Before PostgreSQL 17, the infinities are ordinary values.
  const [{ infinite }] = await db.sql(
    "SELECT current_setting('server_version_num')::int >= 170000 AS infinite",
  );
  for (const [key, sign, limit, seconds] of [
    [Infinity, '', 2 ** 31 - 1, '54.775807'],
    [-Infinity, '-', 2 ** 31, '54.775808'],
  ]) {
    const half = '1281023894 hours';
    const parts = infinite
      ? ['infinity']
      : [`${limit} mons`, `${limit} days`, half, half, `${seconds} s`];
    const sum = parts.map((part) => `interval '${sign}${part}'`).join(' + ');
    assert.ok((await exactly(sum)).has(key), sum);
  }
});

test('a jsonb array is not its element, and can be a field of a row', async () => {
  const filter = await exactly("jsonb '[1.0]'");
  assert.deepEqual([filter.has([1]), filter.has(1)], [true, false]);
  assert.ok((await exactly("(7, jsonb '[1]')")).has([7, [1]]));
});

test('a row is an array of its fields', async () => {
  const filter = await exactly("(7, ''::text, NULL::uuid)");
  assert.ok(filter.has(['7', '', null]));
  assert.ok(!filter.has([7, null, null]));
  for (const key of [7, '(7,"",)', [7, ''], [7, '', undefined], [7, 7, null]])
    assert.throws(() => filter.has(key), TypeError);
});

test('a filter comes from bytes or hex, and keeps its own copy', async () => {
  const [{ hex, raw }] = await db.sql(
    'SELECT f AS hex, f::bytea AS raw FROM bf_add(bf_empty(100), 1) f',
  );
  const filters = [hex, raw, Uint8Array.of(0, ...raw).subarray(1)].map((form) => new Filter(form));
  raw.fill(0);
  for (const filter of filters) assert.deepEqual([filter.has(1), filter.has(2)], [true, false]);
  for (const other of [null, 100, 'text', [1]]) assert.throws(() => new Filter(other), TypeError);
});

function altered(raw, at, ...bytes) {
  const copy = Buffer.from(raw);
  copy.set(bytes, at);
  copy.writeBigUInt64LE(xxh3.xxh64(copy.subarray(0, -8)), copy.length - 8);
  return copy;
}

test('bad bytes are a clear error', async () => {
  const dense = await bytesOf('bf_add_all(bf_empty(50), ARRAY(SELECT generate_series(1, 50)))');
  const sparse = await bytesOf('cf_add_all(cf_empty(1000), ARRAY[1, 2, 3])');
  for (const [raw, at, bytes, message] of [
    [dense, 1, [2], /format version 2/],
    [dense, 2, [4], /unknown/],
    [dense, 39, [1], /unknown/],
    [dense, 6, [200], /key family 200 is unknown/],
    [dense, 6, [0], /does not say of what type/],
    [dense, 36, [255, 255], /shorter than its head/],
    [dense, 53, [1], /length differs/],
    [dense, 55, [1], /impossible table/],
    [dense, 66, [0], /impossible table/],
    [sparse, 47, [255], /length differs/],
    [sparse, 79, [255], /out of order/],
  ]) {
    assert.throws(() => new Filter(altered(raw, at, ...bytes)), message);
  }

  for (const raw of [dense, sparse]) {
    for (let at = 0; at < raw.length; at++) {
      assert.throws(() => new Filter(raw.subarray(0, at)), /invalid filter/);
      assert.throws(
        () => new Filter(raw.map((byte, i) => (i === at ? byte ^ 1 : byte))),
        /invalid filter/,
      );

      // With a right checksum, a change may leave a filter, but no read may go astray.
      for (const byte of [0, 1, 2, 14, 255]) {
        try {
          new Filter(altered(raw, at, byte)).has('1');
        } catch (error) {
          assert.match(error.message, /^(invalid filter|filter |key family)/);
        }
      }
    }
  }
});

test('null is refused in a jsonb field, where it could be either null', async () => {
  const filter = await exactly("(NULL::int, jsonb '[null]')");
  assert.equal(filter.has([null, [null]]), true);
  assert.throws(() => filter.has([null, null]), { name: 'TypeError', message: /JSON's null/ });
});

test('too many fields of bare hex are an error', async () => {
  const wide = await exactly(`(${Array(9).fill("'\\x12'::bytea")})`);
  assert.ok(wide.has([...Array(8).fill('12'), Buffer.of(0x12)]));
  assert.throws(() => wide.has(Array(9).fill('12')), /at most 8 fields/);
});
