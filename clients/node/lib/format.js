// Checks a filter's bytes, and says where its parts are. docs/format.md has the layout.

import { xxh3 } from '@node-rs/xxhash';

import { encoderFor } from './keys.js';

/**
 * A layer has 2^blockLog cells in a block, and its table begins at the byte "start".
 * @typedef {{blocks: bigint, blockLog: number, cellBits: number, hashes: number, start: number}} Layer
 * @typedef {{length: number, at(index: number): bigint}} Tally
 */

const MAGIC = 0xbf;
const VERSION = 1;
const HEAD_BYTES = 48;
const LAYER_BYTES = 24;
const CHECKSUM_BYTES = 8;
const [BF, CBF, CF] = [1, 2, 3];

/** @type {(condition: boolean, problem: string) => void} */
function check(condition, problem) {
  if (!condition) throw new Error(`invalid filter: ${problem}`);
}

/** @type {(bytes: Buffer, at: number, start: number) => Layer} */
function readLayer(bytes, at, start) {
  const kind = bytes[2];
  const blocks = bytes.readBigUInt64LE(at);
  const blockLog = bytes[at + 16];
  const cellBits = bytes[at + 17];
  const hashes = bytes.readUInt16LE(at + 18);
  const fitsKind =
    kind === CF
      ? blockLog === 2 && hashes === 2 && cellBits >= 8 && cellBits <= 48 && blocks % 2n === 0n
      : blockLog >= 9 &&
        blockLog <= 12 &&
        hashes >= 1 &&
        hashes <= 64 &&
        cellBits === (bytes[4] || 1);

  check(
    fitsKind && blocks > 0n && blocks <= 2n ** 46n && bytes.readUInt32LE(at + 20) === 0,
    'it describes an impossible table',
  );
  return { blocks, blockLog, cellBits, hashes, start };
}

/** @type {(kind: number, layer: Layer) => number} */
function tableBytes(kind, { blocks, blockLog, cellBits }) {
  return 8 * Math.ceil((Number(blocks) * 2 ** blockLog * cellBits) / 64) + (kind === CF ? 8 : 0);
}

/**
 * Allocates nothing for the tables or the tally, which stay where they are.
 * @param {Buffer} bytes
 */
export function readFilter(bytes) {
  const size = bytes.length - CHECKSUM_BYTES;
  check(size >= HEAD_BYTES, 'it is too short');
  const [magic, version, kind, format, counterBits, form, family, fieldCount] = bytes;
  check(magic === MAGIC, 'it does not begin as a filter does');
  check(
    version === VERSION,
    `format version ${version} is unknown to this release of pg-bloomfilter`,
  );
  check(
    xxh3.xxh64(bytes.subarray(0, size)) === bytes.readBigUInt64LE(size),
    'its checksum does not match, so it was cut short or altered',
  );
  if (format !== 0) {
    throw new Error("filter is in another library's format: give its bf_export to that library");
  }
  check(
    [BF, CBF, CF].includes(kind) &&
      (kind === CBF ? [4, 8, 16] : [0]).includes(counterBits) &&
      form <= 1 &&
      bytes.readUInt16LE(38) === 0,
    'it uses a feature unknown to this release of pg-bloomfilter',
  );

  const dense = form === 1;
  const layerCount = bytes.readUInt16LE(36);
  const entries = Number(bytes.readBigUInt64LE(40));
  check(
    layerCount === 0 ? !dense : layerCount === 1 || (dense && kind === BF),
    'its layers do not fit its form',
  );
  check(!dense || kind === CF || entries === 0, 'its tally does not fit its form');

  const layersAt = HEAD_BYTES + fieldCount;
  let end = layersAt + layerCount * LAYER_BYTES;
  check(end <= size, 'it is shorter than its head says');
  const layers = Array.from({ length: layerCount }, (_, i) => {
    const layer = readLayer(bytes, layersAt + i * LAYER_BYTES, end);
    if (dense) end += tableBytes(kind, layer);
    return layer;
  });

  const entryBytes = kind === BF ? 8 : 12;
  check(end + entries * entryBytes === size, 'its length differs from what its head says');
  /** @type {Tally} */
  const tally = { length: entries, at: (index) => bytes.readBigUInt64LE(end + index * entryBytes) };
  for (let i = 1; i < entries; i++)
    check(tally.at(i - 1) < tally.at(i), 'its tally is out of order');

  const fields = [...bytes.subarray(HEAD_BYTES, layersAt)];
  const encode = encoderFor(family, fields);
  check(
    encode !== undefined ||
      bytes.subarray(layersAt + layerCount * LAYER_BYTES, size).every((byte) => byte === 0),
    'it holds keys but does not say of what type',
  );
  const seed = bytes.readBigUInt64LE(8);
  return { cuckoo: kind === CF, dense, seed, family, fields, encode, layers, tally };
}
