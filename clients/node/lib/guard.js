// Keeps a copy of a filter index, and decides when it is recent enough to turn a key away.

import { performance } from 'node:perf_hooks';
import { inspect } from 'node:util';

import { openFilter, requireKey } from './filter.js';
import { SetupError, isSetupError, syncer } from './sync.js';

/** @import * as api from './index.js' */
/** @typedef {{has(key: unknown): boolean, added: Set<bigint>, snapshotBytes: number}} Copy */

const RETRY_MILLISECONDS = 1000;

// Both setTimeout and lock_timeout count milliseconds in 31 bits.
const MAX_TIMEOUT = 2_000_000;

const MAX_NAME_BYTES = 63;

const IN_FULL = { depth: null, maxArrayLength: null, maxStringLength: null };

/**
 * EUC_JP stores U+00A6 as U+FFE4, so the row of such a key has another hash.
 * @type {(key: unknown, encoding: string) => boolean}
 */
const changesWhenStored = (key, encoding) =>
  encoding === 'EUC_JP' && inspect(key, IN_FULL).includes('\u00a6');

/**
 * A name is cut short, so the row of such a key has another hash too. No encoding takes more than
 * four bytes for a character.
 * @type {(field: unknown, encoding: string) => boolean}
 */
const mayBeCut = (field, encoding) =>
  typeof field === 'string' &&
  Buffer.byteLength(encoding === 'UTF8' ? field : field.replace(/\P{ASCII}/gu, '....')) >
    MAX_NAME_BYTES;

/** @type {(snapshot: Buffer, encoding: string, nameColumns: number[]) => Copy} */
function openCopy(snapshot, encoding, nameColumns) {
  const added = new Set();
  try {
    const holds = openFilter(snapshot, added);
    return {
      has: (key) =>
        holds(key) ||
        changesWhenStored(key, encoding) ||
        nameColumns.some((n) => mayBeCut(Array.isArray(key) ? key[n - 1] : key, encoding)),
      added,
      snapshotBytes: snapshot.length,
    };
  } catch (cause) {
    throw new SetupError(/** @type {Error} */ (cause).message, { cause });
  }
}

/** @implements {api.Guard} */
export class Guard {
  #fetch;
  #maxStaleness;
  #onError;

  /** @type {Copy | undefined} */
  #copy;
  /** @type {Buffer | undefined} */
  #token;
  // The copy has every row that was committed before this time.
  #caughtUpAt = -Infinity;
  /** @type {Promise<void> | undefined} */
  #running;
  /** @type {{error: Error, at: number} | undefined} */
  #failure;

  /** @type {Error | null} */
  #lastError = null;
  #counts = { passed: 0, turnedAway: 0, unsure: 0, syncs: 0 };

  /**
   * @param {import('pg').Pool} pool
   * @param {string} name
   * @param {api.GuardOptions} [options]
   */
  constructor(pool, name, { maxStaleness = 0, timeout = 5, onError = () => {}, ...unknown } = {}) {
    if (typeof pool?.totalCount !== 'number') throw new TypeError('a guard needs a pg.Pool');
    if (typeof name !== 'string') throw new TypeError("the index's name must be a string");
    if (typeof onError !== 'function') throw new TypeError('onError must be a function');
    for (const option in unknown) throw new TypeError(`unknown option ${option}`);
    if (!(Number.isFinite(maxStaleness) && maxStaleness >= 0)) {
      throw new RangeError('maxStaleness must be a number of seconds, 0 or more');
    }
    if (!(Number.isFinite(timeout) && timeout > 0 && timeout <= MAX_TIMEOUT)) {
      throw new RangeError(`timeout must be a number of seconds, above 0 and up to ${MAX_TIMEOUT}`);
    }
    this.#fetch = syncer(pool, name, Math.ceil(timeout * 1000));
    this.#maxStaleness = maxStaleness * 1000;
    this.#onError = onError;
  }

  async start() {
    // Unlike a probe, this waits for another try after a failure.
    if (this.#failure) await this.#sync();
    await this.#catchUp(-Infinity);
    return this;
  }

  /** @param {api.Key} key */
  async has(key) {
    requireKey(key);
    const since = performance.now() - this.#maxStaleness;
    let maybe = false;

    try {
      maybe = this.#copy?.has(key) ?? false;
    } catch (error) {
      // The column's type may have changed since an old copy. If not, the next probe throws again.
      if (this.#caughtUpAt > since) throw error;
    }
    if (!maybe && this.#caughtUpAt <= since) {
      await this.#catchUp(since);
      maybe = this.#copy?.has(key) ?? false;
      if (!maybe && this.#caughtUpAt <= since) {
        maybe = true;
        this.#counts.unsure++;
      }
    }
    this.#counts[maybe ? 'passed' : 'turnedAway']++;
    return maybe;
  }

  status() {
    const copy = this.#copy;
    return {
      ready: copy !== undefined && !this.#failure,
      age: copy ? (performance.now() - this.#caughtUpAt) / 1000 : null,
      size: copy ? copy.snapshotBytes + 8 * copy.added.size : 0,
      ...this.#counts,
      lastError: this.#lastError,
    };
  }

  /**
   * Waits for a call that began after the given time, or for a failure. A call that is
   * already under way may be too early, and then all who waited for it share the next.
   * @param {number} since
   */
  async #catchUp(since) {
    // Requests must not queue behind a database in trouble, so nobody waits for a retry.
    if (this.#failure && performance.now() - this.#failure.at >= RETRY_MILLISECONDS)
      void this.#sync();
    while (!this.#failure && this.#caughtUpAt <= since) await this.#sync();
    if (!this.#copy && this.#failure && isSetupError(this.#failure.error))
      throw this.#failure.error;
  }

  /** Starts a call, or joins the one under way. It never rejects. */
  #sync() {
    return (this.#running ??= this.#update().finally(() => {
      this.#running = undefined;
    }));
  }

  async #update() {
    this.#counts.syncs++;
    try {
      const { began, token, snapshot, added, encoding, nameColumns } = await this.#fetch(
        this.#token,
      );
      if (snapshot) this.#copy = openCopy(snapshot, encoding, nameColumns);
      for (const hash of added) this.#copy?.added.add(hash);
      this.#token = token;
      this.#caughtUpAt = began;
      this.#failure = undefined;
    } catch (thrown) {
      const error = /** @type {Error} */ (thrown);
      this.#failure = { error, at: performance.now() };
      this.#lastError = error;
      queueMicrotask(() => this.#onError(error));
    }
  }
}
