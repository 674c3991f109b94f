// Keys, arrays and filters through node-postgres. Prints TAP; needs setup.sql.
//
// This driver gives no parameter a type. It sends a Buffer in binary, and all else as text.

'use strict';

const { inspect, isDeepStrictEqual } = require('node:util');
const { Client } = require('pg');

const UUID = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11';
const BACKSLASHES = Buffer.from('a\\\\b');

// The table, what is passed, keys that it has, one that it lacks, and the cast that they need.
const KEYS = [
  ['integers', 'number', [42, -7, 70000, 5e9], 42.5],
  ['integers', 'BigInt', [42n, 2n ** 53n + 1n, -(2n ** 63n)], 2n ** 53n],
  ['integers', 'string', ['42', '9007199254740993'], '43'],
  ['integers', 'bigint parameter', [42, 2n ** 53n + 1n], 43, 'bigint'],
  ['decimals', 'number', [42, 0.1, 1e-7, 1e30], 0.2],
  ['floats', 'number', [0.1, -0, 1e300, NaN, -Infinity], Infinity],
  ['strings', 'string', ['', '42', 'NULL', ' é語😀 ', '{"a\\b\',}'], 'é語😀'],
  ['strings', 'number', [42], 43],
  ['uuids', 'string', [UUID, UUID.toUpperCase()], UUID.replace('a', 'b')],
  ['blobs', 'Buffer', [Buffer.of(), Buffer.of(0, 255), BACKSLASHES], Buffer.of(0), 'bytea'],
  ['dates', 'Date', [new Date(2024, 1, 29)], new Date(2024, 2, 1), 'date'],
];

const client = new Client();

// The query's one value, or its error as a string.
async function value(text, ...values) {
  try {
    return (await client.query({ text, values, rowMode: 'array' })).rows[0][0];
  } catch (error) {
    return error.message;
  }
}

// The driver decodes even binary results as UTF-8. It asks for them only if there are parameters.
async function binaryValue(column) {
  const text = `SELECT ${column} FROM integers_values WHERE $1`;

  return (await client.query({ text, values: [true], binary: true, rowMode: 'array' })).rows[0][0];
}

function check(name, actual, expected) {
  const same = isDeepStrictEqual(actual, expected);

  console.log(`${same ? 'ok' : 'not ok'} - node-postgres: ${name}`);
  if (!same) {
    const show = (thing) => inspect(thing, { breakLength: Infinity, compact: true });
    console.log(`# got ${show(actual)}, expected ${show(expected)}`);
  }
}

async function testKeys(table, passed, present, absent, cast) {
  const keys = [...present, absent, null];
  const expected = [...present.map(() => true), false, null];
  const probes = await client.query('SELECT one, many FROM probes WHERE keys = $1', [table]);
  const singly = [];
  const together = [];

  for (const { one, many } of probes.rows) {
    const answers = [];
    for (const key of keys) {
      answers.push(await value(one.replace('?', cast ? `$1::${cast}` : '$1'), key));
    }
    singly.push(answers);
    if (many) {
      const query = many.replace('?', cast ? `$1::${cast}[]` : '$1');
      together.push([await value(query, keys), await value(query, [])]);
    }
  }
  check(`${table} as ${passed}`, singly, Array(7).fill(expected));
  check(`${table} as an array of ${passed}`, together, Array(5).fill([expected, []]));
}

async function testOtherKeys() {
  const lookup = 'SELECT key FROM integers WHERE';

  check('a Date needs a cast',
    await value("SELECT bloom_contains('dates_index', $1)", new Date(2024, 1, 29)),
    'filter holds date keys, not text keys');
  check('a Buffer without a cast is not unescaped into another key',
    await value("SELECT bloom_contains('blobs_index', $1)", BACKSLASHES),
    'text with backslash escapes is ambiguous as a bytea key');
  check('a parameter serves the lookup and its guard', [
    await value(`${lookup} key = $1 AND bloom_contains('integers_index', $1)`, 42),
    await value(`${lookup} bloom_contains('integers_index', $1) AND key = $1`, 42),
    await value(`${lookup} bloom_contains('integers_index', $1::bigint) AND key = $1`, 42),
  ], ['42', 'operator does not exist: bigint = text', '42']);
  check('a row of parameters',
    await value("SELECT bf_agg((7, 'a,b'::text)) @> ($1::bigint, $2::text)", 7, 'a,b'), true);
  check('a named filter takes and gives up keys', [
    await value("SELECT bloom_add('scratch', $1)", 1),
    await value("SELECT bloom_add_all('scratch', $1)", ['1', 2 ** 40]),
    await value("SELECT bloom_remove_all('scratch', $1)", [1n, 1, 2n ** 40n, 5]),
  ], [true, [false, true], [true, true, true, false]]);
}

async function testFilter(type) {
  const fetch = `SELECT ${type} FROM integers_values`;
  const text = await value(fetch);
  const raw = await value(`SELECT ${type}::bytea FROM integers_values`);

  check(`${type} arrives as the hex of its bytes`, text, `\\x${raw.toString('hex')}`);
  check(`${type} cast to text survives binary results`, await binaryValue(`${type}::text`), text);
  check(`${type} that binary results have garbled is refused`,
    await value(`SELECT $1::${type}`, await binaryValue(type)),
    'invalid byte sequence for encoding "UTF8": 0x00');
  for (const [form, filter] of [['text', text], ['binary', raw]]) {
    check(`${type} goes back in ${form}`, await value(`SELECT $1 = (${fetch})`, filter), true);
    check(`${type} in ${form} is changed and probed`,
      await value(`SELECT ${type}_contains_each(${type}_add($1, $2), $3)`, filter, 1, [1, 2, 42]),
      [true, false, true]);
    check(`${type} in ${form} is stored`, [
      await value(`INSERT INTO saved (${type}) VALUES ($1) RETURNING true`, filter),
      await value(`DELETE FROM saved RETURNING ${type}`),
    ], [true, text]);
  }
}

async function main() {
  await client.connect();
  for (const keys of KEYS) {
    await testKeys(...keys);
  }
  await testOtherKeys();
  for (const type of ['cbf', 'bf', 'cf']) {
    await testFilter(type);
  }
  await client.end();
}

main();
