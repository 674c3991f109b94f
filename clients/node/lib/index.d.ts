import type { Pool } from 'pg';

/** As node-postgres returns an `interval`. Only `milliseconds` may have a fraction. */
export interface Interval {
  years?: number;
  months?: number;
  days?: number;
  hours?: number;
  minutes?: number;
  seconds?: number;
  milliseconds?: number;
}

/** A `jsonb` key, or a part of one. The whole key can't be a string or null. */
export type Json =
  | string
  | number
  | bigint
  | boolean
  | null
  | readonly Json[]
  | { readonly [name: string]: Json };

export type Scalar = NonNullable<Json> | Date | Uint8Array | Interval;

/** In a filter of rows, a key is an array, whose fields may be null unless they are `jsonb`. */
export type Key = Scalar | readonly (Scalar | null)[];

/** A `bf`, `cbf` or `cf` in the native format. */
export class Filter {
  /** Takes the value of `f::bytea`, or of `f` itself. Throws if that is not a whole filter. */
  constructor(raw: Uint8Array | string);

  /** False means that the key is not there. A key of another family is a `TypeError`. */
  has(key: Key): boolean;
}

export interface GuardOptions {
  /** For how many seconds after its commit a row may still be denied. The default is 0. */
  maxStaleness?: number;
  /** How many seconds one call to the database may take, with its connecting. The default is 5. */
  timeout?: number;
  /** Is told of each call to the database that fails. */
  onError?: (error: Error) => void;
}

export interface GuardStatus {
  /** Whether there is a copy, and the last call to the database succeeded. */
  ready: boolean;
  /** Seconds since the copy caught up, or null if there is none. */
  age: number | null;
  /** The snapshot's bytes, and 8 for each hash added since. */
  size: number;
  /** Answers of true. */
  passed: number;
  /** Answers of false. */
  turnedAway: number;
  /** Answers of true that were given only because the guard could not catch up. */
  unsure: number;
  /** Calls to the database, failed ones too. */
  syncs: number;
  /** The latest failure, which stays after the guard has recovered. */
  lastError: Error | null;
}

/** Follows a filter index that has the option `recent_keys`. */
export class Guard {
  constructor(pool: Pool, name: string, options?: GuardOptions);

  /**
   * Fetches the first copy, as the first `has` otherwise would. Rejects for a wrong login,
   * name, privilege or index, but not for a database that is down or an index that is not ready.
   */
  start(): Promise<this>;

  /** False means that no row has the key. When the guard can't tell, the answer is true. */
  has(key: Key): Promise<boolean>;

  status(): GuardStatus;
}
