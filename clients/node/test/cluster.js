// Throwaway servers, made with the programs on the path. Each listens only on a socket in its own directory.

import { execFile } from 'node:child_process';
import { appendFile, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';

const run = promisify(execFile);
const PATIENCE = 60_000;

export async function until(condition) {
  for (const deadline = Date.now() + PATIENCE; !(await condition()); await sleep(20)) {
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${condition}`);
  }
}

export class Cluster {
  #pools = [];

  static async create() {
    const cluster = new Cluster();
    cluster.dir = await mkdtemp(join(tmpdir(), 'node-'));
    cluster.data = join(cluster.dir, 'data');
    const options = ['-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-locale', '-N'];
    await run('initdb', ['-D', cluster.data, ...options]);
    await appendFile(
      join(cluster.data, 'postgresql.conf'),
      `
      listen_addresses = ''
      port = 5432
      unix_socket_directories = '${cluster.dir}'
      fsync = off
      autovacuum = off
      jit = off\n`,
    );
    await cluster.control('start');
    cluster.admin = cluster.pool();
    return cluster;
  }

  control(...args) {
    return run('pg_ctl', ['-D', this.data, '-l', join(this.dir, 'log'), ...args]);
  }

  pool(options) {
    const pool = new pg.Pool({
      host: this.dir,
      port: 5432,
      user: 'postgres',
      database: 'postgres',
      ...options,
    });

    // Tests end connections on purpose.
    pool.on('error', () => {});
    this.#pools.push(pool);
    return pool;
  }

  async sql(text, values) {
    return (await this.admin.query(text, values)).rows;
  }

  async destroy() {
    await this.control('stop', '-m', 'immediate');
    await Promise.all(this.#pools.map((pool) => pool.end()));
    await rm(this.dir, { recursive: true });
  }
}
