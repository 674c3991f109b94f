// The driver of clients/node.

import { createInterface } from 'node:readline';
import { setImmediate as nextTurn } from 'node:timers/promises';
import pg from 'pg';
import { Guard } from 'pg-bloomfilter';

const FIELDS = { i: BigInt, s: String, x: (hex) => Buffer.from(hex, 'hex'), n: () => null };

const guards = {};
const pools = {};

const commands = {
  async open(name, port, database, user, password, index, staleness, timeout) {
    pools[name] = new pg.Pool({ host: '127.0.0.1', port, database, user, password, max: 2 });
    pools[name].on('error', () => {});
    const options = { maxStaleness: Number(staleness), timeout: Number(timeout) };
    guards[name] = await new Guard(pools[name], index, options).start();
  },

  async has(name, ...fields) {
    const row = fields.map((field) => FIELDS[field[0]](field.slice(2)));
    return [await guards[name].has(row.length > 1 ? row : row[0])];
  },

  async count(name, threads, first, last) {
    let [next, found] = [Number(first), 0];
    async function ask() {
      while (next <= Number(last)) {
        if (await guards[name].has(next++)) found++;

        // Requests arrive in turns of their own.
        await nextTurn();
      }
    }
    await Promise.all(Array.from({ length: Number(threads) }, ask));
    return [found];
  },

  status(name) {
    const s = guards[name].status();
    return [s.ready, s.passed, s.turnedAway, s.unsure, s.syncs, s.size, s.age, s.lastError];
  },

  async query(name) {
    await pools[name].query('SELECT 1');
  },

  close: (name) => pools[name].end(),
};

async function serve(line) {
  const [tag, command, ...args] = line.split('\t');
  let reply;
  try {
    reply = ['ok', ...((await commands[command](...args)) ?? [])];
  } catch (error) {
    reply = ['error', error];
  }
  console.log([tag, ...reply.map((field) => `${field ?? ''}`.replace(/\s/g, ' '))].join('\t'));
}

createInterface({ input: process.stdin })
  .on('line', serve)
  .on('close', () => process.exit());
