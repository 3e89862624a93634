// Usage: node tests/bench/beside.js OTHER_WARPFIT [SECONDS]
// Queries per second of this build as a share of another's, with wrk on loopback. The two take turns in five
// rounds and the median counts, so that a change in the machine's load hits them alike.
import assert from 'node:assert/strict';

import { median, report, startQuietServer, wrk } from './server-support.js';

const [other, seconds = 2] = process.argv.slice(2);
assert.ok(other, 'Name the executable to compare with.');
const kernel = 'gpu=8.6&registers=72&static_shared=8K';
const paths = ['/healthz', `/v1/occupancy?${kernel}&block=256`, `/v1/block-sizes?${kernel}`];

const servers = [await startQuietServer([]), await startQuietServer([], other)];
for (const connections of [4, 256]) {
  console.log(`${connections} connections`);
  for (const path of paths) {
    const rounds = Array.from({ length: 5 }, () => servers.map(({ url }) => wrk(url + path, connections, seconds)));
    const share = median(rounds.map(([ours, theirs]) => ours.rate / theirs.rate));
    const rate = median(rounds.map(([ours]) => ours.rate));
    const errors = rounds.flat().reduce((sum, run) => sum + run.errors, 0);
    report(
      share >= 0.7 && errors === 0,
      `${path.split('?')[0].padEnd(16)} ${rate.toFixed(0).padStart(7)} requests/s  ${(share * 100).toFixed(0)}%  ${errors} errors`,
    );
  }
}
for (const server of servers) await server.stop();
