// Probes a filter's bytes, by the rules of docs/format.md.

import { xxh3 } from '@node-rs/xxhash';

import { readFilter } from './format.js';
import { otherReadings } from './keys.js';

/** @import * as api from './index.js' */
/** @import { Layer, Tally } from './format.js' */

const MULTIPLIER = 0xf1357aea2e62a9c5n;
const SLOTS = 4;

/** @type {(x: bigint) => bigint} */
const mix = (x) => BigInt.asUintN(64, x * MULTIPLIER);

/** @type {(x: bigint, n: bigint) => bigint} */
const scale = (x, n) => (x * n) >> 64n;

/** @type {(layer: Layer, mixed: bigint) => number} */
const cellOf = (layer, mixed) => Number(mixed >> 52n) >> (12 - layer.blockLog);

/**
 * Counts in doubles, since a table may have more than 2^32 bits.
 * @type {(bytes: Buffer, layer: Layer, index: number) => number}
 */
function readCell(bytes, { start, cellBits }, index) {
  const bit = index * cellBits;
  const at = start + Math.floor(bit / 8);
  const skip = bit % 8;
  if (skip + cellBits <= 8) return (bytes[at] >> skip) & ((1 << cellBits) - 1);
  return Number(BigInt.asUintN(cellBits, bytes.readBigUInt64LE(at) >> BigInt(skip)));
}

/**
 * The index of the first entry that is not below the value.
 * @type {(tally: Tally, value: bigint) => number}
 */
function seek(tally, value) {
  let low = 0;
  for (let high = tally.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (tally.at(middle) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @type {(tally: Tally, value: bigint) => boolean} */
function tallyHolds(tally, value) {
  const index = seek(tally, value);
  return index < tally.length && tally.at(index) === value;
}

/** @type {(layer: Layer, hash: bigint, test: (cell: number) => unknown) => boolean} */
function everyCell(layer, hash, test) {
  for (let i = 0, mixed = hash; i < layer.hashes; i++) {
    mixed = mix(mixed);
    if (!test(cellOf(layer, mixed))) return false;
  }
  return true;
}

/** @type {(bytes: Buffer, layer: Layer, hash: bigint) => boolean} */
function denseBloomHolds(bytes, layer, hash) {
  const first = Number(scale(hash, layer.blocks)) * (1 << layer.blockLog);
  return everyCell(layer, hash, (cell) => readCell(bytes, layer, first + cell));
}

/**
 * Answers as the table would. The entries of a block are neighbours, since blocks follow hash order.
 * @type {(tally: Tally, layer: Layer, hash: bigint) => boolean}
 */
function sparseBloomHolds(tally, layer, hash) {
  const block = scale(hash, layer.blocks);
  const [first, end] = [block, block + 1n].map((n) =>
    seek(tally, ((n << 64n) + layer.blocks - 1n) / layer.blocks),
  );
  const raised = new Set();
  for (let i = first; i < end; i++) everyCell(layer, tally.at(i), (cell) => raised.add(cell));
  return everyCell(layer, hash, (cell) => raised.has(cell));
}

/** @type {(layer: Layer, hash: bigint) => {fingerprint: bigint, buckets: bigint[]}} */
function cuckooPlace({ blocks, cellBits }, hash) {
  const fingerprint = 1n + scale(mix(hash), (1n << BigInt(cellBits)) - 1n);
  const mixed = mix(fingerprint);
  const sum = scale(mix(mixed ^ (mixed >> 32n)), blocks) | 1n;
  const first = scale(hash, blocks);
  return { fingerprint, buckets: [first, (sum - first + blocks) % blocks] };
}

/** @type {(bytes: Buffer, layer: Layer, hash: bigint) => boolean} */
function denseCuckooHolds(bytes, layer, hash) {
  const { fingerprint, buckets } = cuckooPlace(layer, hash);
  return buckets.some((bucket) => {
    for (let slot = 0; slot < SLOTS; slot++) {
      if (readCell(bytes, layer, Number(bucket) * SLOTS + slot) === Number(fingerprint))
        return true;
    }
    return false;
  });
}

/** @type {(tally: Tally, layer: Layer, hash: bigint) => boolean} */
function sparseCuckooHolds(tally, layer, hash) {
  const { fingerprint, buckets } = cuckooPlace(layer, hash);
  const even = buckets[Number(buckets[0] % 2n)];
  return tallyHolds(tally, ((even / 2n) << BigInt(layer.cellBits)) + fingerprint);
}

/**
 * Returns the test of whether a key may be in the filter, or among the hashes kept beside it.
 * @type {(bytes: Buffer, added?: Set<bigint>) => (key: unknown) => boolean}
 */
export function openFilter(bytes, added) {
  const { cuckoo, dense, seed, family, fields, encode, layers, tally } = readFilter(bytes);
  const denseHolds = cuckoo ? denseCuckooHolds : denseBloomHolds;
  const sparseHolds = cuckoo ? sparseCuckooHolds : sparseBloomHolds;

  if (!encode) return () => Boolean(added?.size);

  /** @param {unknown} key */
  const holds = (key) => {
    const hash = xxh3.xxh64(encode(key), seed);
    if (added?.has(hash)) return true;
    if (dense) return layers.some((layer) => denseHolds(bytes, layer, hash));
    return layers.length > 0 ? sparseHolds(tally, layers[0], hash) : tallyHolds(tally, hash);
  };
  return (key) => {
    const found = holds(key);
    return otherReadings(key, family, fields).some(holds) || found;
  };
}

/** @param {unknown} key */
export function requireKey(key) {
  if (key === null || key === undefined) throw new TypeError(`a key can't be ${key}`);
}

/** @implements {api.Filter} */
export class Filter {
  #has;

  /** @param {Uint8Array | string} raw */
  constructor(raw) {
    if (raw instanceof Uint8Array) {
      // The caller may use its buffer again, so keep a copy, but only of what is a filter.
      readFilter(Buffer.from(raw.buffer, raw.byteOffset, raw.length));
      this.#has = openFilter(Buffer.from(raw));
    } else if (typeof raw === 'string' && raw.startsWith('\\x')) {
      this.#has = openFilter(Buffer.from(raw.slice(2), 'hex'));
    } else {
      throw new TypeError(
        'a filter is made from a Buffer, a Uint8Array, or a string of \\x and hex digits',
      );
    }
  }

  /** @param {api.Key} key */
  has(key) {
    requireKey(key);
    return this.#has(key);
  }
}
