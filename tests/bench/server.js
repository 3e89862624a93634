// Usage: node tests/bench/server.js
// A large batch, a new client behind idle connections, and memory over a million mixed requests.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { ask, openSocket } from '../end_to_end/support/server.js';
import { root } from '../end_to_end/support/warpfit.js';
import { cpuSeconds, median, report, startQuietServer, wrk } from './server-support.js';

const server = await startQuietServer();

async function milliseconds(times, action) {
  const results = [];
  for (let i = 0; i < times; i++) {
    const start = performance.now();
    await action();
    results.push(performance.now() - start);
  }
  return results;
}

async function batch() {
  const query = (_, i) => ({ gpu: '8.6', registers: 16 + (i % 200), block: 1 + (i % 1024), advice: false });
  const body = JSON.stringify(Array.from({ length: 100_000 }, query));
  let answer;
  const before = cpuSeconds(server);
  const times = await milliseconds(3, async () => {
    answer = await (await fetch(`${server.url}/v1/occupancy`, { method: 'POST', body })).arrayBuffer();
  });
  const cpu = ((cpuSeconds(server) - before) / times.length) * 1000;
  assert.equal(JSON.parse(Buffer.from(answer).toString()).length, 100_000);
  report(
    median(times) < 1000,
    `a batch of 100,000 queries without advice: ${median(times).toFixed(0)} ms, ${cpu.toFixed(0)} ms of CPU`,
  );
}

async function behindIdleConnections() {
  const idle = [];
  for (let i = 0; i < 2000; i++) idle.push(await openSocket(server));
  // The first also waits for the server to accept what is left of that burst.
  const [first, ...times] = await milliseconds(21, async () => {
    assert.equal((await ask(`${server.url}/v1/occupancy?gpu=8.6&registers=32&block=256`)).status, 200);
  });
  const worst = Math.max(...times);
  report(first < 50, `a new client at the end of a burst of 2,000 connections: ${first.toFixed(1)} ms`);
  report(worst < 50, `a new client behind 2,000 idle ones: median ${median(times).toFixed(1)} ms, worst of 20 ${worst.toFixed(1)} ms`);
  for (const { socket } of idle) socket.destroy();
}

function memory() {
  const resident = () => /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, 'utf8'))[1] / 1024;
  const load = () => wrk(server.url, 16, 3, ['-s', join(root, 'tests/bench/load-mixed.lua')]).requests;
  load();
  const sizes = [resident()];
  let requests = 0;
  while (requests < 1e6 && sizes.length < 100) {
    requests += load();
    sizes.push(resident());
  }
  report(
    requests >= 1e6 && sizes.at(-1) - sizes[0] < 4,
    `memory over ${requests} mixed requests, after a warm-up: ${sizes[0].toFixed(1)} MiB, then ${sizes.at(-1).toFixed(1)} MiB`,
  );
}

await batch();
await behindIdleConnections();
memory();
await server.stop();
