import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';

import { canCap, cappedServer, peakMegabytes } from './support/capped.js';
import { ask, openSocket, serverFor } from './support/server.js';
import { eventually } from './support/stand_in.js';
import { lacks, scratch } from './support/warpfit.js';

const query = '{"gpu":"8.6","registers":32,"block":256}';
const post = (path, headers) => `POST ${path} HTTP/1.1\r\n${headers}\r\n\r\n`;
const chunked = post('/v1/inspect', 'Transfer-Encoding: chunked');
const megabyte = 'x'.repeat(1 << 20);

async function expectRefusal(client, status, detail) {
  const received = await client.until(/"detail":.*\n/);
  assert.match(received, new RegExp(`HTTP/1.1 ${status} .*application/problem\\+json`, 's'));
  assert.match(received, detail);
  client.socket.destroy();
}

const refusals = [
  ['an endless request line', `GET /${megabyte}`, 414, /8,192 bytes/],
  ['an endless header', `GET / HTTP/1.1\r\nCookie: ${megabyte}`, 431, /32,768 bytes/],
  ['too many headers', `GET / HTTP/1.1\r\n${'A: b\r\n'.repeat(101)}`, 431, /100 headers/],
  ['too many fields', `GET /v1/occupancy?${'a=1&'.repeat(257)} HTTP/1.1\r\n\r\n`, 413, /256 fields/],
  ['an upload announced as too large', post('/v1/inspect', 'Content-Length: 1073741825'), 413, /--max-upload/],
  ['a length past 64 bits', post('/v1/inspect', `Content-Length: ${'9'.repeat(30)}`), 413, /--max-upload/],
  ['JSON announced as too large', post('/v1/occupancy', 'Content-Length: 33554433'), 413, /--max-json/],
  ['a negative length', post('/v1/occupancy', 'Content-Length: -1'), 400, /must be a number/],
  ['an encoded length', post('/v1/occupancy', 'Content-Length: %31'), 400, /must be a number/],
  ['two lengths', post('/v1/occupancy', 'Content-Length: 1\r\nContent-Length: 2'), 400, /twice/],
  ['a length with chunks', post('/v1/occupancy', 'Content-Length: 1\r\nTransfer-Encoding: chunked'), 400, /either/],
  ['a negative chunk', `${chunked}-2\r\n`, 400, /is no size/],
  ['a huge chunk', `${chunked}ffffffffffffffff\r\n`, 413, /--max-upload/],
  ['an endless chunk line', `${chunked}1;${megabyte}`, 400, /1,024 bytes/],
  ['endless trailers', `${chunked}0\r\n${'A: b\r\n'.repeat(200)}`, 431, /100 trailers/],
  ['an unknown compression', post('/v1/inspect', 'Content-Encoding: br\r\nContent-Length: 1'), 415, /gzip/],
  ['a folded header', 'GET / HTTP/1.1\r\nA: b\r\n c\r\n\r\n', 400, /malformed/],
  ['an unknown method', 'BREW / HTTP/1.1\r\n\r\n', 400, /method/],
  ['a TLS greeting', '\x16\x03\x01', 400, /plain HTTP/],
];
test('a request past a limit, or malformed, is refused without waiting for its end', async (t) => {
  const server = await cappedServer(t, ['--request-timeout', 86400]);
  for (const [name, bytes, status, detail] of refusals) {
    await t.test(name, async () => expectRefusal(await openSocket(server, bytes), status, detail));
  }
  assert.equal((await ask(`${server.url}/v1/occupancy`, { body: query })).status, 200);
});

test('the size limits hold for chunked and compressed bodies, and nothing stays on disk', async (t) => {
  const spool = scratch();
  const { url } = await cappedServer(t, ['--max-upload', '2M', '--max-json', '2M', '--spool-dir', spool]);
  const bomb = Buffer.concat(Array(1000).fill(gzipSync(megabyte)));
  for (const [path, flag] of [['inspect', /--max-upload/], ['occupancy', /--max-json/]]) {
    for (const options of [
      { body: megabyte.repeat(3), headers: { 'transfer-encoding': 'chunked' } },
      { body: bomb, headers: { 'content-encoding': 'gzip' } },
    ]) {
      const { status, json } = await ask(`${url}/v1/${path}`, options);
      assert.equal(status, 413);
      assert.match(json.detail, flag);
    }
  }
  const cut = await ask(`${url}/v1/occupancy`, { body: gzipSync(query).subarray(0, -4), headers: { 'content-encoding': 'gzip' } });
  assert.match(cut.json.detail, /cut short/);
  assert.deepEqual(readdirSync(spool), []);
});

test('the limits on batch size and JSON depth are named', async (t) => {
  const { url } = await cappedServer(t, ['--max-batch', 3]);
  const batch = (count) => ask(`${url}/v1/occupancy`, { body: `[${Array(count).fill(query)}]` });
  assert.equal((await batch(3)).json.length, 3);
  assert.equal((await batch(4)).status, 413);
  const deep = await ask(`${url}/v1/occupancy`, { body: '['.repeat(1_000_000) });
  assert.equal(deep.status, 413);
  assert.match(deep.json.detail, /16/);
});

test('a 600 MB upload is taken without being held in memory', async (t) => {
  const server = await cappedServer(t, ['--spool-dir', scratch()]);
  // The unknown field is refused once all has arrived, so that only the transport is measured.
  const client = await openSocket(server, post('/v1/inspect?made_up=1', `Content-Length: ${600 << 20}`));
  const before = peakMegabytes(server);
  const piece = Buffer.from(megabyte);
  for (let i = 0; i < 600; i++) {
    if (!client.socket.write(piece)) await once(client.socket, 'drain');
  }
  await expectRefusal(client, 400, /made_up/);
  assert.ok(!canCap || peakMegabytes(server) - before < 32, `grew by ${peakMegabytes(server) - before} MB`);
});

test('an upload past the limit on uploads is refused, while queries and small files go on', async (t) => {
  const server = await cappedServer(t, ['--max-uploads', 1, '--request-timeout', 86400]);
  const head = post('/v1/inspect', 'Expect: 100-continue\r\nContent-Length: 1000000');
  const first = await openSocket(server, head);
  await first.until(/100 Continue/);
  await expectRefusal(await openSocket(server, head), 503, /Retry-After.*--max-uploads/s);
  assert.equal((await ask(`${server.url}/v1/occupancy`, { body: query })).status, 200);
  assert.notEqual((await ask(`${server.url}/v1/inspect`, { body: 'ptxas' })).status, 503);
  first.socket.end();
  assert.match(await first.closed, /ended before the body did/);
  const next = await openSocket(server, head);
  await next.until(/100 Continue/);
  next.socket.destroy();
});

test('a client that trickles, stalls or idles is let go', async (t) => {
  const server = await cappedServer(t, ['--request-timeout', 1, '--upload-timeout', 2, '--idle-timeout', 1]);
  const trickle = async (start, detail) => {
    const client = await openSocket(server, start);
    const timer = setInterval(() => client.socket.write('x'), 100);
    await expectRefusal(client, 408, detail).finally(() => clearInterval(timer));
  };
  await Promise.all([
    trickle('GET / HTTP/1.1\r\nA: ', /headers did not arrive within 1 s/),
    trickle(post('/v1/occupancy', 'Content-Length: 9999'), /--request-timeout/),
    trickle(post('/v1/inspect', 'Content-Length: 9999999') + megabyte, /--(upload|request)-timeout/),
    expectRefusal(await openSocket(server, post('/v1/inspect', 'Content-Length: 9')), 408, /--request-timeout/),
    (await openSocket(server)).closed,
  ]);
});

test('idle and slow connections do not keep a new client waiting', async (t) => {
  const server = await serverFor(t, ['--request-timeout', 86400, '--idle-timeout', 86400]);
  const starts = ['', '', '', 'GET / HTTP/1.1\r\nA', post('/v1/occupancy', 'Content-Length: 9')];
  const clients = [];
  for (let i = 0; i < 600; i++) clients.push(await openSocket(server, starts[i % starts.length]));
  assert.equal((await ask(`${server.url}/v1/occupancy`, { body: query })).status, 200);
  for (const client of clients) client.socket.destroy();
});

test('the threads of a burst of connections end under steady traffic', async (t) => {
  const server = await serverFor(t, ['--request-timeout', 86400, '--idle-timeout', 86400]);
  const threads = () => readdirSync(`/proc/${server.pid}/task`).length;
  const clients = [];
  for (let i = 0; i < 300; i++) clients.push(await openSocket(server));
  await eventually(() => threads() > 300);
  for (const client of clients) client.socket.destroy();
  await eventually(async () => {
    await Promise.all(Array.from({ length: 5 }, () => ask(`${server.url}/healthz`)));
    return threads() < 50;
  });
});

test('at the limit on connections an idle one gives way, and a busy one does not', async (t) => {
  const server = await cappedServer(t, ['--max-connections', 1, '--request-timeout', 86400, '--idle-timeout', 86400]);
  const idle = await openSocket(server);
  const busy = await openSocket(server, post('/v1/occupancy', `Expect: 100-continue\r\nContent-Length: ${query.length}`));
  await idle.closed;
  await busy.until(/100 Continue/);
  await expectRefusal(await openSocket(server), 503, /--max-connections/);
  busy.socket.end(query);
  assert.match(await busy.closed, /200 OK/);
});

test('a full disk is a refusal, and the server goes on', { skip: lacks('prlimit') }, async (t) => {
  const { url } = await serverFor(t, [], { wrapper: ['prlimit', '--fsize=100000'] });
  assert.equal((await ask(`${url}/v1/inspect`, { body: megabyte })).status, 507);
  assert.equal((await ask(`${url}/healthz`)).status, 200);
});
