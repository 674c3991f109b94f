// Calls bloom_sync on a connection from the application's pool.

import { performance } from 'node:perf_hooks';

/** @import { Pool, PoolClient } from 'pg' */

/**
 * The index held at least these keys at the time "began", by performance.now().
 * With a snapshot, "nameColumns" numbers the columns of type name, from 1.
 * @typedef {{began: number, token: Buffer, snapshot?: Buffer, added: bigint[], encoding: string,
 *   nameColumns: number[]}} Reply
 */

/** Only a change to the database or the application can mend this. */
export class SetupError extends Error {}

/** Unknown objects, missing privileges, refused logins, too large an index and the like. */
const SETUP_SQLSTATES = /^(?:0A|22|28|3D|3F|42|54|XX)...$/;

const CERTIFICATE_CODES = /CERT|UNABLE_TO_VERIFY/;

/** PgBouncer has one SQLSTATE for all its errors, and node-postgres has none for its own. */
const REFUSED_LOGINS =
  /authentication failed|no such (?:database|user)|login rejected|SSL required|password must be|does not support SSL/;

/** @type {(error: Error & {code?: string}) => boolean} */
export const isSetupError = (error) =>
  error instanceof SetupError ||
  [SETUP_SQLSTATES, CERTIFICATE_CODES].some((codes) => codes.test(error.code ?? '')) ||
  REFUSED_LOGINS.test(error.message);

// Every column is text and is left so, whatever parsers or binary mode the application has set.
const types = /** @type {import('pg').CustomTypesConfig} */ ({ getTypeParser: () => String });

const FIND_SCHEMA = `
  SELECT extnamespace::pg_catalog.regnamespace::pg_catalog.text AS schema
  FROM pg_catalog.pg_extension WHERE extname OPERATOR(pg_catalog.=) 'bloomfilter'`;

const PIECE_BYTES = 2 ** 20;

/**
 * A snapshot comes in pieces, since it may be longer than any string. Without lock_timeout, each
 * call that we gave up on would keep a server process for as long as the index stayed locked.
 * Of the types that can be keys, only name and its domains are 64 bytes long.
 * @param {string} schema As SQL spells it.
 */
const syncQuery = (schema) => `
  SELECT pg_catalog.encode(token, 'hex') AS token, pg_catalog.array_to_string(added, ' ') AS added,
    pg_catalog.getdatabaseencoding() AS encoding,
    CASE WHEN bytes IS NOT NULL THEN pg_catalog.array_to_string(ARRAY(
      SELECT attnum FROM pg_catalog.pg_attribute
      WHERE attrelid OPERATOR(pg_catalog.=) pg_catalog.to_regclass($1::pg_catalog.text)
        AND attlen OPERATOR(pg_catalog.=) 64), ' ') END AS names,
    pg_catalog.encode(pg_catalog.substr(bytes,
      pg_catalog.generate_series(1, coalesce(pg_catalog.length(bytes), 1), ${PIECE_BYTES}),
      ${PIECE_BYTES}), 'base64') AS piece
  FROM (
    SELECT token, added, CASE WHEN token IS NOT NULL THEN snapshot::pg_catalog.bytea END AS bytes
    FROM ${schema}.bloom_sync(
      (SELECT $1::pg_catalog.text FROM pg_catalog.set_config('lock_timeout', $3, true)), $2)
    OFFSET 0) reply`;

/**
 * Only the pool can end a login that hangs, and so free its place. It reads the limit for that
 * before connect() returns, so the application's own calls never see ours.
 * @type {(pool: Pool, milliseconds: number) => Promise<PoolClient>}
 */
function connectWithin(pool, milliseconds) {
  const own = pool.options.connectionTimeoutMillis;
  pool.options.connectionTimeoutMillis = Math.min(own || Infinity, milliseconds);
  try {
    return pool.connect();
  } finally {
    pool.options.connectionTimeoutMillis = own;
  }
}

/**
 * Lends a connection to the work. One that fails or runs out of time is closed.
 * @template T
 * @param {Pool} pool
 * @param {number} milliseconds
 * @param {(client: PoolClient) => Promise<T>} work
 */
async function withConnection(pool, milliseconds, work) {
  /** @type {(error: Error) => void} */
  let fail = () => {};
  /** @type {Promise<never>} */
  const failure = new Promise((_, reject) => {
    fail = reject;
  });
  const timer = setTimeout(
    () => fail(new Error(`the database did not answer in ${milliseconds / 1000} s`)),
    milliseconds,
  );
  const connecting = connectWithin(pool, milliseconds);
  let client;
  let succeeded = false;

  try {
    client = await Promise.race([connecting, failure]);
    client.on('error', fail);
    const result = await Promise.race([work(client), failure]);
    succeeded = true;
    return result;
  } finally {
    clearTimeout(timer);
    if (client) client.off('error', fail).release(!succeeded);
    else
      connecting.then(
        (late) => late.release(),
        () => {},
      );
  }
}

/**
 * Returns the function that asks what an index has gained since a token.
 * @type {(pool: Pool, name: string, milliseconds: number) => (token?: Buffer) => Promise<Reply>}
 */
export function syncer(pool, name, milliseconds) {
  /** @type {string | undefined} */
  let schema;

  /** @type {(client: PoolClient, token?: Buffer) => Promise<Reply>} */
  async function sync(client, token) {
    schema ??= (await client.query({ text: FIND_SCHEMA, types })).rows[0]?.schema;
    if (!schema) throw new SetupError('extension "bloomfilter" is not installed in this database');

    const began = performance.now();
    const { rows } = await client.query({
      text: syncQuery(schema),
      values: [name, token, milliseconds],
      types,
    });
    const [reply] = rows;

    // Such a transaction may have an old snapshot, or changes of its own such as a TRUNCATE.
    if (client.getTransactionStatus() !== 'I') {
      throw new Error('the pool gave a connection that was left in a transaction');
    }
    if (reply.token === null) {
      throw new SetupError(
        `index ${name} can't be followed without the option recent_keys: ` +
          'create it, or alter and reindex it, with (recent_keys = 65536)',
      );
    }
    return {
      began,
      encoding: reply.encoding,
      nameColumns: reply.names ? reply.names.split(' ').map(Number) : [],
      token: Buffer.from(reply.token, 'hex'),
      snapshot:
        reply.piece === null
          ? undefined
          : Buffer.concat(rows.map((row) => Buffer.from(row.piece, 'base64'))),
      added: reply.added ? reply.added.split(' ').map(unsigned) : [],
    };
  }

  return (token) =>
    withConnection(pool, milliseconds, (client) => sync(client, token)).catch((error) => {
      // The extension may have moved.
      schema = undefined;
      throw error;
    });
}

/** @type {(signed: string) => bigint} */
const unsigned = (signed) => BigInt.asUintN(64, BigInt(signed));
