// A Guard denies no committed row, whatever happens to the database, and asks it little.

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
const createIndex = (options = ', recent_keys = 1000') =>
  db.sql(`CREATE INDEX known ON t USING bloomfilter (k) WITH (error_rate = 1e-9 ${options})`);

beforeEach(async () => {
  await db.sql('DROP TABLE IF EXISTS t; CREATE TABLE t (k bigint); INSERT INTO t VALUES (0)');
  await createIndex();
});

const follow = (pool = db.pool(), options = {}) =>
  new Guard(pool, 'known', { timeout: 60, ...options }).start();
const times = (count, task) => Promise.all(Array.from({ length: count }, (_, i) => task(i)));
const recovery = (guard) => until(async () => !(await guard.has(ABSENT)));

let lastKey = 0;

async function insert(count, pool = db.admin) {
  const keys = Array.from({ length: count }, () => ++lastKey);
  await pool.query('INSERT INTO t SELECT unnest($1::bigint[])', [keys]);
  return keys;
}

/** The guard must know the keys, and not merely have given up. */
async function assertKnows(guard, keys) {
  const answers = await Promise.all([...keys, ABSENT].map((key) => guard.has(key)));
  assert.equal(answers.indexOf(false), keys.length);
}

async function writeAndProbe(guard, pool) {
  let writing = true;
  await Promise.all([
    times(4, async () => {
      for (let i = 0; i < 60; i++) await assertKnows(guard, await insert(20, pool));
    }).finally(() => {
      writing = false;
    }),

    // These keep a call under way, which is too early for a row that has just committed.
    times(2, async () => {
      while (writing) assert.equal(await guard.has(ABSENT), false);
    }),
  ]);
}

/** Runs the task while the table is locked, so that bloom_sync hangs. */
async function whileLocked(task) {
  const holder = await db.admin.connect();
  try {
    await holder.query('BEGIN; LOCK t');
    return await task();
  } finally {
    await holder.query('ROLLBACK');
    holder.release();
  }
}

const waiters = () => db.sql('SELECT pid FROM pg_locks WHERE NOT granted');

/** Passes each of the pool's queries, once it has its result, through the hook. */
function watched(hook) {
  return db.pool().on('connect', (client) => {
    const query = client.query.bind(client);
    client.query = (...args) => query(...args).finally(hook);
  });
}

test('concurrent writers', async () => writeAndProbe(await follow(), db.admin));

test('PgBouncer in transaction mode', async (t) => {
  const pool = await db.pgbouncer(t);
  await writeAndProbe(await follow(pool), pool);
});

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

test('a row that commits long after it was written', async () => {
  const guard = await follow();
  const writer = await db.admin.connect();
  await writer.query('BEGIN');
  const keys = await insert(5, writer);
  await assertKnows(guard, await insert(1500));
  await writer.query('COMMIT');
  writer.release();
  await assertKnows(guard, keys);
});

test('a delta adds hashes, and a ring that overflows gives a new copy', async () => {
  const guard = await follow();
  const { size } = guard.status();
  const first = await insert(100);
  await assertKnows(guard, first);
  assert.equal(guard.status().size, size + 800);
  await assertKnows(guard, [...(await insert(5000)), ...first]);
});

for (const rebuild of ['VACUUM t', 'REINDEX INDEX known', 'REINDEX INDEX CONCURRENTLY known']) {
  test(`${rebuild} forgets deleted keys and no others`, async () => {
    const guard = await follow();
    const deleted = await insert(900);
    await assertKnows(guard, deleted);
    await db.sql('DELETE FROM t');
    const kept = await insert(10);
    await db.sql(rebuild);
    await assertKnows(guard, [...kept, ...(await insert(10))]);
    assert.equal(await guard.has(deleted[0]), false);
  });
}

test('a column that changes its type', async () => {
  const guard = await follow();
  await db.sql("ALTER TABLE t ALTER k TYPE text USING 'key ' || k");
  assert.deepEqual([await guard.has('key 0'), await guard.has('key 1')], [true, false]);
  await assert.rejects(guard.has(0), /holds text keys/);
});

test('a copy of several megabytes', async () => {
  await db.sql('DROP INDEX known');
  const keys = await insert(1000);
  await createIndex(', recent_keys = 10, capacity = 500000');
  const guard = await follow();
  assert.ok(guard.status().size > 2 ** 21);
  await assertKnows(guard, keys);
});

test('partitions, from none on, with a row key', async () => {
  await db.sql(`
    DROP TABLE t;
    CREATE TABLE t (k bigint, tag text) PARTITION BY LIST (tag);
    CREATE INDEX known ON t USING bloomfilter (k, tag) WITH (recent_keys = 10)`);
  const guard = await follow();
  await assert.rejects(guard.has(1), TypeError);
  for (const tag of ['a', 'b']) {
    await db.sql(`CREATE TABLE t_${tag} PARTITION OF t FOR VALUES IN ('${tag}')`);
    assert.equal(await guard.has([1, tag]), false);
    await db.sql('INSERT INTO t VALUES (1, $1)', [tag]);
    assert.equal(await guard.has([1, tag]), true);
  }
});

test('a crash, and a start while the database is down', async () => {
  const errors = [];
  const guard = await follow(db.pool(), { onError: (error) => errors.push(error) });
  const unseen = await insert(10);
  await db.crash();
  let late;
  try {
    late = await follow();
    for (const each of [guard, late]) {
      assert.equal(await each.has(ABSENT), true);
      assert.equal(each.status().ready, false);
    }
    assert.equal(errors[0], guard.status().lastError);
    assert.ok(errors[0] instanceof Error);
  } finally {
    await db.control('start');
  }
  const keys = [...unseen, ...(await insert(10))];
  for (const each of [guard, late]) {
    await recovery(each);
    await assertKnows(each, keys);
  }
});

test('a promoted standby that lacks the last rows', async (t) => {
  const standby = await Cluster.create(db);
  t.after(() => standby.destroy());
  const onStandby = await follow(standby.pool());
  const replayed = await insert(10);
  await until(async () => (await standby.sql('SELECT FROM t WHERE k = $1', [replayed[0]])).length);
  await assertKnows(onStandby, replayed);

  // The address stays, and leads to another server with as many rows of its own.
  const pool = db.pool({ maxUses: 1 });
  const guard = await follow(pool);
  await standby.control('promote');
  await assertKnows(guard, await insert(10));
  const keys = [...replayed, ...(await insert(10, standby.admin))];
  pool.options.host = standby.dir;
  await assertKnows(guard, keys);
  await assertKnows(onStandby, keys);
});

test('a connection lost in the middle of a call', async () => {
  const guard = await follow();
  const keys = await insert(10);
  await whileLocked(async () => {
    const answer = guard.has(keys[0]);
    await until(async () => (await waiters()).length);
    await db.sql('SELECT pg_terminate_backend(pid) FROM pg_locks WHERE NOT granted');
    assert.equal(await answer, true);
  });
  assert.equal(guard.status().lastError.code, '57P01');
  await recovery(guard);
  await assertKnows(guard, keys);
});

test('a call that hangs means maybe, and leaves no process waiting', async () => {
  const guard = new Guard(db.pool(), 'known', { timeout: 0.5 });
  await recovery(guard);
  await whileLocked(async () => {
    assert.equal(await guard.has(ABSENT), true);
    assert.match(guard.status().lastError.message, /did not answer in 0.5 s|lock timeout/);
    await until(async () => (await waiters()).length === 0);
  });
  await recovery(guard);
});

test('so does a pool with no connection to spare', async () => {
  const pool = db.pool({ max: 1 });
  const held = await pool.connect();
  const guard = await follow(pool, { timeout: 0.5 }).finally(held.release);
  assert.equal(await guard.has(ABSENT), true);
  assert.match(guard.status().lastError.message, /did not answer/);
  await recovery(guard);
});

test('an index that is not ready means maybe', async () => {
  await db.sql(`
    DROP TABLE t;
    CREATE TABLE t (k bigint) PARTITION BY LIST (k);
    CREATE TABLE part PARTITION OF t DEFAULT;
    CREATE INDEX known ON ONLY t USING bloomfilter (k) WITH (recent_keys = 10)`);
  const guard = await follow();
  assert.equal(await guard.has(ABSENT), true);
  assert.equal(guard.status().lastError.code, '55000');
  await db.sql(`
    CREATE INDEX part_known ON part USING bloomfilter (k) WITH (recent_keys = 10);
    ALTER INDEX known ATTACH PARTITION part_known`);
  await recovery(guard);
});

test('so does one that is dropped later, unless the copy is recent enough', async () => {
  const [exact, lax] = [await follow(), await follow(db.pool(), { maxStaleness: 3600 })];
  await db.sql('DROP INDEX known');
  assert.deepEqual([await exact.has(ABSENT), await lax.has(ABSENT)], [true, false]);
  assert.match(exact.status().lastError.message, /does not exist/);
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

test('a wrong set-up is an error at the start', async () => {
  await db.sql('CREATE ROLE stranger LOGIN; GRANT USAGE ON SCHEMA "Odd ""one" TO stranger');
  await db.sql('CREATE INDEX forgetful ON t USING bloomfilter (k)');
  for (const [name, options, message] of [
    ['nothing', {}, /does not exist/],
    ['t', {}, /is not a/],
    ['forgetful', {}, /recent_keys/],
    ['known', { user: 'stranger' }, /permission denied for filter/],
    ['known', { user: 'nobody' }, /role .* does not exist/],
    ['known', { database: 'template1' }, /not installed/],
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
    syncs: 0,
    lastError: null,
  });
  const began = performance.now();
  for (const key of [ABSENT, 0, 0]) await guard.has(key);
  const { age, size, ...rest } = guard.status();
  assert.deepEqual(rest, { ready: true, passed: 2, turnedAway: 1, syncs: 1, lastError: null });
  assert.ok(age > 0 && age < (performance.now() - began) / 1000 && size > 0);
});

test('20,000 misses from 64 callers share their queries', async (t) => {
  let queries = 0;
  const guard = await follow(watched(() => queries++));
  let misses = 0;
  await times(64, async () => {
    while (misses < 20_000) {
      assert.equal(await guard.has(-++misses), false);

      // Requests arrive in turns of their own.
      await new Promise(setImmediate);
    }
  });
  t.diagnostic(`${queries} queries`);
  assert.ok(queries <= 4000, `${queries} queries`);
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

test('passes a key that the database stores as other characters', async () => {
  await db.sql("CREATE DATABASE japanese TEMPLATE template0 ENCODING EUC_JP LOCALE 'C'");
  const pool = db.pool({ database: 'japanese', options: '-c client_encoding=UTF8' });
  await pool.query(`CREATE EXTENSION bloomfilter; CREATE TABLE t (k text);
    CREATE INDEX known ON t USING bloomfilter (k) WITH (error_rate = 1e-9, recent_keys = 10)`);
  await pool.query('INSERT INTO t VALUES ($1)', ['a\u00a6b']);

  const guard = await follow(pool);
  const answers = await Promise.all(['a\u00a6b', 'a\uffe4b', 'a|b'].map((key) => guard.has(key)));
  assert.deepEqual(answers, [true, true, false]);
});

test('passes the bare hex of a recent key', async () => {
  await db.sql('TRUNCATE t; ALTER TABLE t ALTER k TYPE bytea USING NULL');
  const guard = await follow();
  await db.sql('INSERT INTO t VALUES ($1)', [Buffer.of(0x12, 0xab)]);
  assert.deepEqual([await guard.has('12ab'), await guard.has('12ac')], [true, false]);
});

test('passes text that is too long for a name', async () => {
  const long = '\u00e9'.repeat(32);
  await db.sql(`CREATE DOMAIN label AS name; CREATE TABLE names (t text, n label);
    CREATE INDEX one ON names USING bloomfilter (n) WITH (recent_keys = 10);
    CREATE INDEX two ON names USING bloomfilter (t, n) WITH (recent_keys = 10)`);
  const one = await new Guard(db.pool(), 'one', { timeout: 60 }).start();
  const two = await new Guard(db.pool(), 'two', { timeout: 60 }).start();
  await db.sql("INSERT INTO names VALUES ('a', $1)", [long]);
  assert.deepEqual([await one.has(long), await one.has('a'.repeat(63))], [true, false]);
  assert.deepEqual([await two.has(['a', long]), await two.has([long, 'a'])], [true, false]);
});
