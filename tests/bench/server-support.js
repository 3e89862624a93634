// What the server's benchmarks share.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

import { startServer } from '../end_to_end/support/server.js';

// The access log is written as usual, and thrown away.
export const startQuietServer = (args, program) => startServer(args, { program, stdio: ['ignore', 'pipe', 'ignore'] });

export const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

export function report(met, text) {
  console.log(`${met ? 'ok    ' : 'MISSED'}  ${text}`);
  if (!met) process.exitCode = 1;
}

// /proc counts in hundredths of a second.
export function cpuSeconds({ pid }) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

export function wrk(url, connections, seconds, more = []) {
  const args = ['-t1', `-c${connections}`, `-d${seconds}s`, '--latency', ...more, url];
  const { stdout, stderr, status, error } = spawnSync('wrk', args, { encoding: 'utf8' });
  assert.equal(status, 0, `wrk did not run: ${error ?? stderr}`);
  const [, p99, unit] = /99%\s+([\d.]+)(us|ms|s)/.exec(stdout);
  const failures = stdout.match(/(?<=(connect|read|write|timeout|3xx responses:) )\d+/g) ?? [];
  return {
    requests: Number(/(\d+) requests in/.exec(stdout)[1]),
    rate: Number(/Requests\/sec:\s+([\d.]+)/.exec(stdout)[1]),
    p99: p99 * { us: 0.001, ms: 1, s: 1000 }[unit],
    errors: failures.reduce((sum, count) => sum + Number(count), 0),
  };
}
