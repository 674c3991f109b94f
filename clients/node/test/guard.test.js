// What is particular to Node's guard. test/guards has the scenarios that all clients share.

import assert from 'node:assert/strict';
import { performance } from 'node:perf_hooks';
import { after, before, beforeEach, test } from 'node:test';
import pg from 'pg';
import { Guard } from 'pg-bloomfilter';

import { Cluster, until } from './cluster.js';

const ABSENT = -1;

let db;
before(async () => {
  db = await Cluster.create();
  await db.sql('CREATE SCHEMA "Odd ""one"; CREATE EXTENSION bloomfilter SCHEMA "Odd ""one"');
});
after(() => db.destroy());

// At this rate, no test meets a false positive.
beforeEach(() =>
  db.sql(`DROP TABLE IF EXISTS t; CREATE TABLE t (k bigint); INSERT INTO t VALUES (0);
    CREATE INDEX known ON t USING bloomfilter (k) WITH (error_rate = 1e-9, recent_keys = 1000)`),
);

const follow = (pool = db.pool(), options = {}) =>
  new Guard(pool, 'known', { timeout: 60, ...options }).start();
const times = (count, task) => Promise.all(Array.from({ length: count }, (_, i) => task(i)));
const recovery = (guard) => until(async () => !(await guard.has(ABSENT)));

let lastKey = 0;

async function insert(count) {
  const keys = Array.from({ length: count }, () => ++lastKey);
  await db.sql('INSERT INTO t SELECT unnest($1::bigint[])', [keys]);
  return keys;
}

/** The guard must know the keys, and not merely have given up. */
async function assertKnows(guard, keys) {
  const answers = await Promise.all([...keys, ABSENT].map((key) => guard.has(key)));
  assert.equal(answers.indexOf(false), keys.length);
}

/** Passes each of the pool's queries, once it has its result, through the hook. */
function watched(hook) {
  return db.pool().on('connect', (client) => {
    const query = client.query.bind(client);
    client.query = (...args) => query(...args).finally(hook);
  });
}

test('a miss does not trust a call that began before it', async () => {
  let hook;
  const guard = await follow(watched(() => hook?.()));
  let late;
  hook = async () => {
    hook = undefined;
    late = guard.has((await insert(1))[0]);
  };
  assert.equal(await guard.has(ABSENT), false);
  assert.equal(await late, true);
});

test('a delta adds hashes', async () => {
  const guard = await follow();
  const { size } = guard.status();
  await assertKnows(guard, await insert(100));
  assert.equal(guard.status().size, size + 800);
});

test('onError hears of a failure', async () => {
  const errors = [];
  const guard = await follow(db.pool(), { onError: (error) => errors.push(error) });
  await db.sql('DROP INDEX known');
  assert.equal(await guard.has(ABSENT), true);
  assert.equal(errors[0].code, '42P01');
  assert.equal(errors[0], guard.status().lastError);
});

test('a pool with no connection to spare means maybe, and is left as it was', async () => {
  const pool = db.pool({ max: 1 });
  const held = await pool.connect();
  const guard = await follow(pool, { timeout: 0.5 });
  await until(() => pool.waitingCount === 0).finally(held.release);
  assert.equal(pool.options.connectionTimeoutMillis, undefined);
  assert.equal(await guard.has(ABSENT), true);
  assert.match(guard.status().lastError.message, /did not answer/);
  await recovery(guard);
});

test('a connection that was left in a transaction is not believed', async () => {
  const pool = db.pool({ max: 1 });
  const guard = await follow(pool);
  const keys = await insert(1);
  await pool.query('BEGIN ISOLATION LEVEL REPEATABLE READ; TRUNCATE t');
  assert.equal(await guard.has(keys[0]), true);
  assert.match(guard.status().lastError.message, /left in a transaction/);
  await recovery(guard);
  await assertKnows(guard, keys);
});

test("the application's parsers and settings change nothing", async (t) => {
  for (const oid of [17, 20, 25, 1016]) {
    const parser = pg.types.getTypeParser(oid);
    t.after(() => pg.types.setTypeParser(oid, parser));
    pg.types.setTypeParser(oid, parseFloat);
  }
  for (const binary of [false, true]) {
    const options =
      '-c search_path= -c bytea_output=escape -c default_transaction_isolation=serializable';
    const guard = await new Guard(db.pool({ binary, options }), 'public.known', {
      timeout: 60,
    }).start();
    await assertKnows(guard, await insert(50));
  }
});

test('a wrong set-up is an error until there is a copy', async () => {
  for (const [name, options, message] of [
    ['nothing', {}, /does not exist/],
    ['known', { user: 'nobody' }, /role .* does not exist/],
    ['known', { ssl: true }, /does not support SSL/],
  ]) {
    const guard = new Guard(db.pool(options), name, { timeout: 60 });
    await assert.rejects(guard.has(1), message);
    await assert.rejects(guard.has(1), message);
    await assert.rejects(guard.start(), message);
  }
});

test('wrong arguments are errors', async () => {
  assert.throws(() => new Guard(new pg.Client(), 'known'), /pg.Pool/);
  assert.throws(() => new Guard(db.admin), /name/);
  for (const options of [
    { maxStaleness: -1 },
    { maxStaleness: NaN },
    { maxStaleness: '1' },
    { timeout: 0 },
    { max_staleness: 1 },
  ]) {
    assert.throws(() => new Guard(db.admin, 'known', options), new RegExp(Object.keys(options)[0]));
  }
  for (const key of ['sku-1', 2 ** 53, null])
    await assert.rejects(new Guard(db.admin, 'known', { timeout: 60 }).has(key), TypeError);
});

test('status, and hits that need no query', async () => {
  const guard = new Guard(db.pool(), 'known', { timeout: 60 });
  assert.deepEqual(guard.status(), {
    ready: false,
    age: null,
    size: 0,
    passed: 0,
    turnedAway: 0,
    unsure: 0,
    syncs: 0,
    lastError: null,
  });
  const began = performance.now();
  for (const key of [ABSENT, 0, 0]) await guard.has(key);
  const { age, size, ...rest } = guard.status();
  const counts = { passed: 2, turnedAway: 1, unsure: 0, syncs: 1 };
  assert.deepEqual(rest, { ready: true, ...counts, lastError: null });
  assert.ok(age > 0 && age < (performance.now() - began) / 1000 && size > 0);
});

test('with a staleness of 1 they cost one query a second, and a row is known a second later', async (t) => {
  let now = 0;
  t.mock.method(performance, 'now', () => now);
  let queries = 0;
  const guard = await follow(
    watched(() => queries++),
    { maxStaleness: 1 },
  );
  queries = 0;
  for (let second = 1; second <= 5; second++) {
    const [key] = await insert(1);
    for (let tenth = 1; tenth <= 10; tenth++) {
      now += 100;
      assert.deepEqual(new Set(await times(400, () => guard.has(key))), new Set([tenth === 10]));
    }
    assert.equal(queries, second);
  }
});

test('passes the bare hex of a recent key', async () => {
  await db.sql('TRUNCATE t; ALTER TABLE t ALTER k TYPE bytea USING NULL');
  const guard = await follow();
  await db.sql('INSERT INTO t VALUES ($1)', [Buffer.of(0x12, 0xab)]);
  assert.deepEqual([await guard.has('12ab'), await guard.has('12ac')], [true, false]);
});
