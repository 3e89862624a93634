// What one request may cost the server, in time and in memory.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { test } from 'node:test';

import { canCap, cappedServer, peakMegabytes } from './support/capped.js';
import { ptxasLog } from './support/logs.js';
import { ask, openSocket } from './support/server.js';
import { eventually } from './support/stand_in.js';

const post = (path, body) => `POST ${path} HTTP/1.1\r\nContent-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
const batchOf = (count) => `[${Array(count).fill('{}')}]`;
const withLongAnswers = '/v1/occupancy?gpu=h100&block=1000&registers=72&static_shared=40000&dynamic_shared=90000';
const plainQuery = '/v1/occupancy?gpu=t4&block=256';

// Minutes of work: each of the rules judges each kernel on each GPU.
const costlyPath = '/v1/check?gpu=all';
const costlyForm = { 'content-type': 'multipart/form-data; boundary=cut' };
const costlyBody = [
  ['file', ptxasLog(Array.from({ length: 3000 }, (_, i) => ({ name: `k${i}`, registers: 32 + (i % 200) })))],
  ['rules', Array.from({ length: 1000 }, (_, i) => `[[rule]]\nblock = ${i + 1}\nmin_occupancy = 0.9\n`).join('')],
].map(([name, text]) => `--cut\r\nContent-Disposition: form-data; name="${name}"; filename="${name}"\r\n\r\n${text}\r\n`)
  .join('').concat('--cut--\r\n');
const costlyRequest = post(costlyPath, costlyBody).replace('\r\n', `\r\nContent-Type: ${costlyForm['content-type']}\r\n`);

const ticksOf = (server) => Number(readFileSync(`/proc/${server.pid}/stat`, 'utf8').split(' ')[13]);
const count = (text, pattern) => text.match(pattern)?.length ?? 0;

test('a request that needs more computing than its budget is refused, and the server goes on', async (t) => {
  const { url } = await cappedServer(t, ['--max-compute', 1], { seconds: 10 });
  const { status, json } = await ask(url + costlyPath, { body: costlyBody, headers: costlyForm });
  assert.equal(status, 413);
  assert.match(json.detail, /1 s of computing \(--max-compute\)/);
  assert.equal((await ask(url + plainQuery)).status, 200);
});

test('work stops when its client leaves, and holds up neither uploads nor SIGTERM', async (t) => {
  const server = await cappedServer(t, ['--max-compute', 86400], { seconds: 20 });
  const clients = await Promise.all(Array.from({ length: 8 }, () => openSocket(server, costlyRequest)));
  await eventually(() => ticksOf(server) > 100);
  for (const client of clients) client.socket.destroy();
  await eventually(() => count(server.stderr, /POST \/v1\/check 499 /g) === clients.length);
  const log = ptxasLog([{ name: 'k', registers: 8 }]).repeat(1000);
  assert.equal((await ask(`${server.url}/v1/inspect`, { body: log })).status, 200);
  assert.equal(await server.stop(), 0);
});

test('a client that has only finished sending still gets its whole answer', async (t) => {
  const server = await cappedServer(t, []);
  const client = await openSocket(server, post(withLongAnswers, batchOf(10_000)));
  client.socket.end();
  const [head, body] = (await client.closed).split('\r\n\r\n');
  assert.match(head, /^HTTP\/1.1 200 OK\r\n/);
  assert.equal(JSON.parse(body).length, 10_000);
});

// Gives the start of the answer, and reads no further.
async function readSlowly(server, request) {
  const socket = connect(server.port, '127.0.0.1');
  server.sockets.push(socket);
  socket.write(request);
  await once(socket, 'readable');
  return socket.read().toString('latin1', 0, 1000);
}

test('small batches with large answers are admitted by their cost, while queries go on', async (t) => {
  const server = await cappedServer(t, ['--request-timeout', 5], { megabytes: 700 });
  const request = post(withLongAnswers, batchOf(21_000));
  assert.ok(request.length < 65536);
  const starts = await Promise.all(Array.from({ length: 12 }, () => readSlowly(server, request)));
  assert.ok(starts.some((start) => /^HTTP\/1.1 200.*Content-Length: [4-9]\d{7}\r/s.test(start)));
  const refusal = starts.find((start) => start.startsWith('HTTP/1.1 503'));
  assert.match(refusal, /Retry-After.*256 MiB of them \(--max-uploads\)/s);
  assert.ok(!canCap || peakMegabytes(server) < 330, `${peakMegabytes(server)} MB`);
  assert.equal((await ask(server.url + plainQuery)).status, 200);
  assert.equal((await ask(server.url + plainQuery, { body: batchOf(50) })).json.length, 50);
  for (const socket of server.sockets) socket.destroy();
  await eventually(async () => (await ask(server.url + plainQuery, { body: batchOf(21_000) })).status === 200);
});

test('batches that do not fit at once wait for their turn', async (t) => {
  const { url } = await cappedServer(t, ['--max-uploads', 1, '--request-timeout', 86400]);
  const replies = await Promise.all(Array.from({ length: 3 }, () => ask(url + plainQuery, { body: batchOf(9000) })));
  assert.deepEqual(replies.map(({ json }) => json.length), [9000, 9000, 9000]);
});

test('where the machine allows no further thread, an idle connection gives up its own', { skip: !canCap }, async (t) => {
  const server = await cappedServer(t, ['--idle-timeout', 86400], { megabytes: 200 });
  const clients = [];
  for (let i = 0; i < 300; i++) clients.push(await openSocket(server));
  await clients[0].closed;
  assert.equal((await ask(`${server.url}/healthz`)).status, 200);
});

test('SIGTERM lets a slow reader have all of a large answer', async (t) => {
  const server = await cappedServer(t, []);
  const idle = await openSocket(server);
  const client = await openSocket(server, post(withLongAnswers, batchOf(10_000)));
  await client.until(/200 OK/);
  client.socket.pause();
  const stopped = server.stop();
  await idle.closed;
  client.socket.resume();
  assert.equal(JSON.parse((await client.closed).split('\r\n\r\n')[1]).length, 10_000);
  assert.equal(await stopped, 0);
});
