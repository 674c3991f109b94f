// The bytes that stand for a key, by family. They must be the server's: see docs/format.md.

import { isIPv4, isIPv6 } from 'node:net';
import pg from 'pg';

import { decimalText, parseDecimal, roundToReal } from './decimal.js';
import { isPlainObject, jsonBytes } from './json.js';

/** @typedef {(key: unknown) => Uint8Array} Encoder */

const UNKNOWN = 0;
const BYTEA = 5;
const ROW = 14;
const JSONB = 19;
const MAX_FIELDS = 32;
const MAX_AMBIGUOUS_FIELDS = 8;
const NULL_FIELD = Buffer.from('ffffffff', 'hex');

const EPOCH = Date.UTC(2000, 0, 1);
const MICROSECONDS_IN_DAY = 86_400_000_000n;

const UUID = /^(?:[\da-f]{4}-?){7}[\da-f]{4}$/;
const BARE_HEX = /^[ \t-\r]*(?:0x)?([\da-f]+)[ \t-\r]*$/i;
const MACADDR = /^(?:[\da-f]{2}[:.-]?){5}[\da-f]{2}$/;
const MACADDR8 = /^(?:(?:[\da-f]{2}[:.-]?){5}|(?:[\da-f]{2}[:.-]?){7})[\da-f]{2}$/;
const DAY = /(?<day>\d{4}-\d\d-\d\d)/.source;
const TIME = /[t ](?<minute>\d\d:\d\d)(?::(?<second>\d\d)(?:\.(?<fraction>\d{1,6}))?)?/.source;
const ZONE = / ?(?:z|(?<sign>[+-])(?<hours>0\d|1[0-5])(?::?(?<minutes>[0-5]\d))?)/.source;

/**
 * By stored number. "encode" returns undefined for a key that is not of the family.
 * @type {Record<number, {name: string, takes: string, encode(key: unknown): Uint8Array | undefined}>}
 */
const FAMILIES = {
  1: { name: 'number', takes: 'a bigint, a decimal string or a number below 2^53', encode: number },
  2: { name: 'text', takes: 'a string with no NUL or lone surrogate', encode: text },
  3: { name: 'char(n)', takes: 'a string with no NUL or lone surrogate', encode: paddedText },
  4: { name: 'uuid', takes: 'a string that spells one', encode: uuid },
  5: { name: 'bytea', takes: 'a Buffer or Uint8Array', encode: bytea },
  6: { name: 'boolean', takes: 'true or false', encode: boolean },
  7: { name: 'date', takes: "a Date, or a string like '2024-02-29'", encode: date },
  8: { name: 'timestamp', takes: "a Date, or a string like '2024-02-29 12:00'", encode: timestamp },
  9: {
    name: 'timestamptz',
    takes: "a Date, or a string like '2024-02-29 12:00Z'",
    encode: instant,
  },
  10: { name: 'inet', takes: "a string like '10.1.2.3/8' or '2001:db8::1'", encode: inet },
  11: { name: 'macaddr', takes: "a string like '08:00:2b:01:02:03'", encode: macaddr },
  12: { name: 'real', takes: 'a number in its range', encode: (key) => float(key, 4) },
  13: { name: 'double precision', takes: 'a number in its range', encode: (key) => float(key, 8) },
  15: { name: 'time', takes: "a string like '12:00:00.5'", encode: time },
  16: { name: 'timetz', takes: "a string like '12:00+02'", encode: timetz },
  17: { name: 'interval', takes: 'an object like { days: 1, hours: 2 }', encode: interval },
  18: { name: 'macaddr8', takes: "a string like '08:00:2b:01:02:03:04:05'", encode: macaddr8 },
  19: {
    name: 'jsonb',
    takes: 'an object, array, number or boolean that JSON holds exactly',
    encode: jsonb,
  },
};

/**
 * Returns undefined for a filter that will learn its key type from its first key.
 * @param {number} family
 * @param {number[]} fields
 * @returns {Encoder | undefined}
 */
export function encoderFor(family, fields) {
  if (fields.length > (family === ROW ? MAX_FIELDS : 0)) {
    throw new Error('invalid filter: its key type has too many fields');
  }
  if (family === UNKNOWN || (family === ROW && fields.length === 0)) return undefined;
  return family === ROW ? rowEncoder(fields) : scalarEncoder(family);
}

/**
 * What else a key that has been encoded may stand for. Text is read as a bytea of its characters,
 * but bare hex may also mean the bytes that it spells.
 * @type {(key: unknown, family: number, fields: number[]) => unknown[]}
 */
export function otherReadings(key, family, fields) {
  if (family === BYTEA && typeof key === 'string') {
    const digits = BARE_HEX.exec(key)?.[1];
    return digits && digits.length % 2 === 0 ? [Buffer.from(digits, 'hex')] : [];
  }
  if (!fields.includes(BYTEA) || !Array.isArray(key)) return [];

  const rows = [key];
  fields.forEach((fieldFamily, i) => {
    for (const other of otherReadings(key[i], fieldFamily, [])) {
      if (rows.length === 2 ** MAX_AMBIGUOUS_FIELDS) {
        throw new TypeError(
          `a row key can have at most ${MAX_AMBIGUOUS_FIELDS} fields of bare hex: pass Buffers`,
        );
      }
      rows.push(...rows.map((row) => row.map((field, j) => (j === i ? other : field))));
    }
  });
  return rows.slice(1);
}

/** @type {(family: number) => Encoder} */
function scalarEncoder(family) {
  if (!(family in FAMILIES)) {
    throw new Error(`key family ${family} is unknown to this release of pg-bloomfilter`);
  }
  const { name, takes, encode } = FAMILIES[family];
  return (key) => encode(key) ?? refuse(key, name, takes);
}

/** @type {(families: number[]) => Encoder} */
function rowEncoder(families) {
  const fields = families.map(scalarEncoder);
  return (key) => {
    if (!Array.isArray(key) || key.length !== fields.length) {
      return refuse(key, 'row', `an array of ${fields.length} fields`);
    }
    return Buffer.concat(
      fields.flatMap((encode, i) => {
        if (key[i] === null) {
          if (families[i] !== JSONB) return [NULL_FIELD];
          throw new TypeError("null in a jsonb field could be SQL's NULL or JSON's null");
        }
        const bytes = encode(key[i]);
        const length = Buffer.allocUnsafe(4);
        length.writeUInt32LE(bytes.length);
        return [length, bytes];
      }),
    );
  };
}

/**
 * The message leaves out the key, which may not be fit for a log.
 * @type {(key: unknown, family: string, takes: string) => never}
 */
function refuse(key, family, takes) {
  throw new TypeError(
    `filter holds ${family} keys, and this ${typeof key} is not one: pass ${takes}`,
  );
}

/**
 * A string as the server's input functions see it, and '' for anything else.
 * @param {unknown} key
 */
function spelling(key) {
  return typeof key === 'string' ? key.trim().toLowerCase() : '';
}

/** @param {bigint} value */
function int64(value) {
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeBigInt64LE(value);
  return bytes;
}

/**
 * NaN or an infinity, if the key is one or spells one.
 * @param {unknown} key
 */
function nonFinite(key) {
  if (typeof key === 'number') return Number.isFinite(key) ? undefined : key;
  const match = /^(?:nan|([+-]?)inf(?:inity)?)$/.exec(spelling(key));
  return match ? Number(match[0] === 'nan' ? NaN : `${match[1]}Infinity`) : undefined;
}

/**
 * A number stands for its shortest decimal text, which is what node-postgres sends.
 * @param {unknown} key
 */
function decimal(key) {
  return parseDecimal(
    typeof key === 'number' || typeof key === 'bigint' ? `${key}` : spelling(key),
  );
}

/** @param {unknown} key */
function number(key) {
  if (typeof key === 'number' && Number.isInteger(key)) {
    // Past 2^53 it may have been rounded from another key.
    return Number.isSafeInteger(key) ? int64(BigInt(key)) : undefined;
  }
  if (typeof key === 'bigint' && key === BigInt.asIntN(64, key)) return int64(key);

  const value = decimal(key);
  const digits = value ? decimalText(value) : nonFinite(key)?.toString();
  if (digits === undefined) return undefined;
  const whole = /^-?\d{1,19}$/.test(digits) ? BigInt(digits) : undefined;
  return whole !== undefined && whole === BigInt.asIntN(64, whole)
    ? int64(whole)
    : Buffer.from(`numeric:${digits}`);
}

/** @type {(key: unknown, size: 4 | 8) => Buffer | undefined} */
function float(key, size) {
  let value = nonFinite(key);
  if (value === undefined) {
    const exact = typeof key === 'bigint' ? undefined : decimal(key);
    if (!exact) return undefined;
    value = size === 4 ? roundToReal(exact) : Number(decimalText(exact));
    if (!Number.isFinite(value) || (value === 0 && exact.digits !== '')) return undefined;
  }
  // JavaScript does not say which bits a NaN is written with.
  if (Number.isNaN(value)) return Buffer.from(size === 4 ? '0000c07f' : '000000000000f87f', 'hex');
  const bytes = Buffer.allocUnsafe(size);
  if (size === 4) bytes.writeFloatLE(value);
  else bytes.writeDoubleLE(value);
  return bytes;
}

/** @param {unknown} key */
function text(key) {
  if (typeof key !== 'string' || key.includes('\0') || /\p{Surrogate}/u.test(key)) return undefined;
  return Buffer.from(key);
}

/** @param {unknown} key */
function paddedText(key) {
  // Without the lookbehind, a long run of inner spaces would take quadratic time.
  return typeof key === 'string' ? text(key.replace(/(?<! ) +$/, '')) : undefined;
}

/** @type {(string: string, pattern: RegExp) => Buffer | undefined} */
function hexDigits(string, pattern) {
  return pattern.test(string) ? Buffer.from(string.replace(/\W/g, ''), 'hex') : undefined;
}

/** @param {unknown} key */
function uuid(key) {
  return hexDigits(spelling(key).replace(/^\{(.*)\}$/, '$1'), UUID);
}

/** @param {unknown} key */
function macaddr(key) {
  return hexDigits(spelling(key), MACADDR);
}

/** @param {unknown} key */
function macaddr8(key) {
  const bytes = hexDigits(spelling(key), MACADDR8);
  if (bytes?.length !== 6) return bytes;
  return Buffer.of(...bytes.subarray(0, 3), 0xff, 0xfe, ...bytes.subarray(3));
}

/**
 * A string could be JSON text, as on the server, or the JSON string that the driver has decoded.
 * @param {unknown} key
 */
function jsonb(key) {
  return typeof key === 'string' || key === null ? undefined : jsonBytes(key);
}

/** @param {unknown} key */
function bytea(key) {
  if (typeof key !== 'string') return key instanceof Uint8Array ? key : undefined;
  if (key.startsWith('\\x')) return hexDigits(key.slice(2), /^(?:[\da-f]{2})*$/i);

  // The bytes of other characters depend on the database's encoding.
  return /[\\\P{ASCII}]/u.test(key) ? undefined : text(key);
}

/** @param {unknown} key */
function boolean(key) {
  if (key === true || /^(?:t|true|y|yes|on|1)$/.test(spelling(key))) return Buffer.of(1);
  if (key === false || /^(?:f|false|n|no|off|0)$/.test(spelling(key))) return Buffer.of(0);
  return undefined;
}

/** @param {unknown} key */
function inet(key) {
  const [, address = '', prefix] = /^([\da-f:.]+)(?:\/(0|[1-9]\d*))?$/.exec(spelling(key)) ?? [];
  if (isIPv4(address) && Number(prefix ?? 0) <= 32) {
    return Buffer.of(4, Number(prefix ?? 32), ...address.split('.').map(Number));
  }
  if (!isIPv6(address) || Number(prefix ?? 0) > 128) return undefined;

  // A URL spells the address in groups of hex digits alone, even if it ends with an IPv4 address.
  const [head, tail = ''] = new URL(`http://[${address}]`).hostname
    .slice(1, -1)
    .split('::')
    .map((groups) =>
      groups
        .split(':')
        .map((group) => group.padStart(4, '0'))
        .join(''),
    );
  return Buffer.of(
    6,
    Number(prefix ?? 128),
    ...Buffer.from(head + tail.padStart(32 - head.length, '0'), 'hex'),
  );
}

const DATE = new RegExp(`^${DAY}$`);
const TIMESTAMP = new RegExp(`^${DAY}(?:${TIME})?$`);
const TIMESTAMPTZ = new RegExp(`^${DAY}${TIME}${ZONE}$`);

/**
 * From 2000-01-01. Of strings it takes only ISO 8601, which no setting of the server can change.
 * @type {(key: unknown, pattern: RegExp) => bigint | undefined}
 */
function microseconds(key, pattern) {
  if (key instanceof Date) {
    return Number.isNaN(key.getTime()) ? undefined : BigInt(key.getTime() - EPOCH) * 1000n;
  }
  const {
    day,
    minute = '00:00',
    second = '00',
    fraction = '',
    sign = '+',
    hours = 0,
    minutes = 0,
  } = pattern.exec(spelling(key))?.groups ?? {};
  const iso = `${day}T${minute}:${second}.000Z`;
  const clock = new Date(iso);

  // Date would take February 30 for a day in March.
  if (clock.toJSON() !== iso) return undefined;
  const offset = Number(`${sign}60000`) * (60 * Number(hours) + Number(minutes));
  return BigInt(clock.getTime() - offset - EPOCH) * 1000n + BigInt(fraction.padEnd(6, '0'));
}

/**
 * Moves a Date so that its UTC fields are the ones that node-postgres would send.
 * @param {unknown} key
 */
function wallClock(key) {
  if (!(key instanceof Date) || pg.defaults.parseInputDatesAsUTC) return key;
  const clock = new Date(0);
  clock.setUTCFullYear(key.getFullYear(), key.getMonth(), key.getDate());
  clock.setUTCHours(key.getHours(), key.getMinutes(), key.getSeconds(), key.getMilliseconds());
  return clock;
}

/**
 * The infinities are the limits of a signed integer of so many bits.
 * @type {(key: unknown, bits: bigint, value: bigint | undefined) => Buffer | undefined}
 */
function moment(key, bits, value) {
  if (value !== undefined) return int64(value);
  const limit = 1n << (bits - 1n);
  if (nonFinite(key) === Infinity) return int64(limit - 1n);
  return nonFinite(key) === -Infinity ? int64(-limit) : undefined;
}

/**
 * Rounds down, where division would round towards zero.
 * @param {bigint} micros
 */
function wholeDays(micros) {
  return (micros < 0n ? micros + 1n - MICROSECONDS_IN_DAY : micros) / MICROSECONDS_IN_DAY;
}

/** @param {unknown} key */
function date(key) {
  const micros = microseconds(wallClock(key), DATE);
  return moment(
    key,
    32n,
    micros === undefined ? undefined : wholeDays(micros),
  );
}

/** @param {unknown} key */
function timestamp(key) {
  return moment(key, 64n, microseconds(wallClock(key), TIMESTAMP));
}

/** @param {unknown} key */
function instant(key) {
  // node-postgres drops such seconds when it sends a Date, but not when it returns one.
  if (key instanceof Date && (Number(wallClock(key)) - Number(key)) % 60_000) {
    throw new TypeError(
      "this Date's local offset from UTC has seconds, so node-postgres sends it as another " +
        'instant: pass its toISOString(), or set pg.defaults.parseInputDatesAsUTC',
    );
  }
  return moment(key, 64n, microseconds(key, TIMESTAMPTZ));
}

/** @param {unknown} key */
function time(key) {
  const match = /^(\d\d):([0-5]\d)(?::([0-5]\d)(?:\.(\d{1,6}))?)?$/.exec(spelling(key));
  if (!match) return undefined;
  const [, hours, minutes, seconds = '0', fraction = ''] = match;
  const micros = BigInt(secondsIn(hours, minutes, seconds) + fraction.padEnd(6, '0'));
  return micros <= MICROSECONDS_IN_DAY ? int64(micros) : undefined;
}

/** @type {(hours: string, minutes: string, seconds: string) => number} */
function secondsIn(hours, minutes, seconds) {
  return 3600 * Number(hours) + 60 * Number(minutes) + Number(seconds);
}

const TIMETZ = /^([\d:.]+) ?(?:z|([+-])(0\d|1[0-5])(?::([0-5]\d)(?::([0-5]\d))?)?)$/;

/** @param {unknown} key */
function timetz(key) {
  const [, clock, sign, hours = '0', minutes = '0', seconds = '0'] =
    TIMETZ.exec(spelling(key)) ?? [];
  const local = time(clock);
  const offset = BigInt(secondsIn(hours, minutes, seconds));
  return local && Buffer.concat([local, int64(sign === '-' ? -offset : offset)]);
}

// In microseconds, as SQL compares intervals. These are the fields that node-postgres returns.
const INTERVAL_UNITS = new Map([
  ['years', 360n * MICROSECONDS_IN_DAY],
  ['months', 30n * MICROSECONDS_IN_DAY],
  ['days', MICROSECONDS_IN_DAY],
  ['hours', 3_600_000_000n],
  ['minutes', 60_000_000n],
  ['seconds', 1_000_000n],
]);

/**
 * Only milliseconds may have a fraction, of up to three digits.
 * @type {(field: [string, unknown]) => bigint | undefined}
 */
function fieldLength([name, amount]) {
  if (typeof amount !== 'number') return undefined;
  if (name === 'milliseconds') {
    const micros = Math.round(amount * 1000);
    return Number.isSafeInteger(micros) && micros / 1000 === amount ? BigInt(micros) : undefined;
  }
  const unit = INTERVAL_UNITS.get(name);
  return unit && Number.isSafeInteger(amount) ? unit * BigInt(amount) : undefined;
}

/** @param {unknown} key */
function intervalLength(key) {
  // An infinity has its months, its days and its microseconds each at their limit.
  const limit = 31n * 2n ** 31n * MICROSECONDS_IN_DAY + 2n ** 63n;
  if (nonFinite(key) === Infinity) return limit - 31n * MICROSECONDS_IN_DAY - 1n;
  if (nonFinite(key) === -Infinity) return -limit;
  if (!isPlainObject(key) && key?.constructor?.name !== 'PostgresInterval') return undefined;

  let total = 0n;
  for (const length of Object.entries(/** @type {object} */ (key)).map(fieldLength)) {
    if (length === undefined) return undefined;
    total += length;
  }
  return total;
}

/** @param {unknown} key */
function interval(key) {
  const micros = intervalLength(key);
  if (micros === undefined) return undefined;
  const days = wholeDays(micros);
  return Buffer.concat([int64(days), int64(micros - days * MICROSECONDS_IN_DAY)]);
}
