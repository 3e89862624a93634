// Usage: node tests/bench/traces.js [MEGABYTES]
// The time and the peak memory of `inspect --json` on traces of this size (default 1,000). Needs GNU time, and
// sqlite3 for Nsight Systems' export.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { closeSync, copyFileSync, openSync, readFileSync, rmSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

import { kernelEvent, traceEnd, traceStart } from '../end_to_end/support/traces.js';
import { data, executable, lacks, run, scratch } from '../end_to_end/support/warpfit.js';

const bytes = Number(process.argv[2] ?? 1000) * 1e6;
const path = join(scratch(), 'trace');
const step = JSON.parse(gunzipSync(readFileSync(data('traces/pytorch_h200.json.gz')))).traceEvents;

// Each of these two gives the number of launches that it wrote.
function writeJson(eventsOfStep) {
  const file = openSync(path, 'w');
  let launches = 0;
  for (let i = 0, written = writeSync(file, traceStart()); written < bytes; ++i) {
    const events = eventsOfStep(i);
    launches += events.filter((event) => event.cat === 'kernel').length;
    written += writeSync(file, `${JSON.stringify(events, null, 1).slice(1, -1)},`);
  }
  writeSync(file, `{}${traceEnd}`);
  closeSync(file);
  return launches;
}

function writeDatabase() {
  const table = 'CUPTI_ACTIVITY_KIND_KERNEL';
  const ask = (sql) => execFileSync('sqlite3', [path, sql], { encoding: 'utf8' });
  copyFileSync(data('traces/nsys.sqlite'), path);
  ask('PRAGMA page_size = 4096; VACUUM');
  while (statSync(path).size < bytes) ask(`INSERT INTO ${table} SELECT * FROM ${table} LIMIT 1000000`);
  return Number(ask(`SELECT count(*) FROM ${table}`));
}

const newGrids = (i) => Array.from({ length: 1000 }, (_, j) => kernelEvent({ name: `kernel_${j}`, grid: i + 1 }));

for (const { name, write, skip } of [
  { name: 'a training step, repeated', write: () => writeJson(() => step) },
  { name: 'a new grid with every launch', write: () => writeJson(newGrids) },
  { name: "Nsight Systems' export", write: writeDatabase, skip: lacks('sqlite3') },
]) {
  if (skip) {
    console.log(`skipped ${name}: ${skip}`);
    continue;
  }
  const launches = write();
  const { status, stdout, stderr } = run(['-f', '%e %M', executable, 'inspect', path, '--json'], { program: '/usr/bin/time' });
  assert.equal(status, 0, stderr);
  assert.equal(JSON.parse(stdout).kernels.reduce((total, row) => total + row.count, 0), launches);
  const [seconds, kibibytes] = stderr.trim().split(' ').map(Number);
  const megabytes = (kibibytes * 1024) / 1e6;
  if (megabytes >= 200) process.exitCode = 1;
  console.log(`${megabytes < 200 ? 'ok    ' : 'MISSED'}  ${name}: ${launches} launches in ${seconds} s and ${megabytes.toFixed(0)} MB`);
  rmSync(path);
}
