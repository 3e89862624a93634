import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { closeSync, openSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { deflateSync, gzipSync } from 'node:zlib';

import { ask, openSocket, serverFor, startServer } from './support/server.js';
import { descriptorsOf, eventually, hungProcess, lacksStandIn, standIn } from './support/stand_in.js';
import { data, run, scratch } from './support/warpfit.js';

const query = { gpu: '1.1', registers: 20, block: 385 };
const log = readFileSync(data('cases/logs/ptxas_cuda13_multiarch.txt'));
const form = { 'content-type': 'multipart/form-data; boundary=cut' };
const multipart = (...parts) =>
  `${parts.map(([names, text]) => `--cut\r\nContent-Disposition: form-data; ${names}\r\n\r\n${text}\r\n`).join('')}--cut--\r\n`;

test('a query gets the same answer however it is sent', async (t) => {
  const { url } = await serverFor(t);
  const expected = run(['occupancy', '--gpu=1.1', '--registers=20', '--block=385', '--json']).stdout;
  const json = JSON.stringify(query);
  const fields = new URLSearchParams(query).toString();
  const ways = [
    [`?${fields}`],
    [`/?${fields}`],
    [`?${fields}`, { method: 'POST' }],
    [`?${fields}`, { headers: { range: 'bytes=x', accept: ';;', 'accept-encoding': 'br, gzip' } }],
    ['?block=385', { body: '{"gpu": "1.1", "registers": 20}' }],
    ['', { body: json, headers: { 'content-type': 'application/x-www-form-urlencoded' } }],
    ['', { body: `\ufeff${json}`, headers: { 'transfer-encoding': 'chunked' } }],
    ['', { body: gzipSync(json), headers: { 'content-encoding': 'gzip' } }],
    ['', { body: deflateSync(json), headers: { 'content-encoding': 'deflate' } }],
    ['', { body: fields }],
    ['', { body: multipart(...Object.entries(query).map(([name, value]) => [`name=${name}`, value])), headers: form }],
  ];
  for (const [suffix, options] of ways) {
    assert.equal((await ask(`${url}/v1/occupancy${suffix}`, options)).text, expected, JSON.stringify(options));
  }
});

test('a file is read as the body, whatever its type says, or as parts of a form', async (t) => {
  const { url } = await serverFor(t);
  const kernels = async (options) => (await ask(`${url}/v1/inspect`, options)).json.kernels;
  const count = (await kernels({ body: log })).length;
  assert.ok(count > 0);
  assert.equal((await kernels({ body: log, headers: { 'content-type': 'application/x-www-form-urlencoded' } })).length, count);
  assert.equal((await kernels({ body: gzipSync(log), headers: { 'content-encoding': 'gzip' } })).length, count);
  const body = multipart(['name="file"; filename="../../build.log"', log], ['name="file"; filename=""', '']);
  assert.equal((await kernels({ body, headers: form })).length, count);
  assert.equal((await ask(`${url}/v1/inspect`, { body: '' })).status, 400);
});

test('the page comes with a policy against inline code, and is cached by its tag', async (t) => {
  const { url } = await serverFor(t);
  const page = await ask(`${url}/`);
  assert.match(page.headers['content-type'], /^text\/html/);
  assert.match(page.headers['content-security-policy'], /script-src 'self';/);
  assert.doesNotMatch(page.headers['content-security-policy'], /unsafe/);
  const script = await ask(new URL(/<script[^>]* src="([^"]+)"/.exec(page.text)[1], `${url}/`));
  assert.match(script.headers['content-type'], /^text\/javascript/);
  assert.equal((await ask(`${url}/`, { headers: { 'if-none-match': page.headers.etag } })).status, 304);
  assert.equal((await ask(`${url}/tsconfig.json`)).status, 404);
});

test('a wrong path or method gets a problem document with the way out', async (t) => {
  const { url } = await serverFor(t);
  const missing = await ask(`${url}/v1/ocupancy`);
  assert.equal(missing.headers['content-type'], 'application/problem+json');
  assert.match(missing.json.detail, /Did you mean '\/v1\/occupancy'/);
  const wrong = await ask(`${url}/v1/occupancy`, { method: 'DELETE' });
  assert.deepEqual([wrong.status, wrong.headers.allow], [405, 'GET, HEAD, POST, OPTIONS']);
});

test('every answer carries the date, a refusal too', async (t) => {
  const server = await serverFor(t);
  for (const request of ['GET /healthz HTTP/1.0', 'HEAD / HTTP/1.0', 'TRACE /v1/gpus HTTP/1.0', 'GET /x HTTP/1.0', 'nonsense']) {
    const before = Math.floor(Date.now() / 1000) * 1000;
    const [, text] = /\r\nDate: (.*)\r\n/.exec(await (await openSocket(server, `${request}\r\n\r\n`)).closed);
    const date = new Date(text);
    assert.equal(date.toUTCString(), text);
    assert.ok(before - 1000 <= date && date <= Date.now(), text);
  }
});

test('one connection carries many requests, also pipelined and after an error', async (t) => {
  const get = (target, more = '') => `${target} HTTP/1.1\r\nHost: localhost\r\n${more}\r\n`;
  const requests = get('GET /nothing') + get('HEAD /healthz') + get('GET /healthz').repeat(200);
  const client = await openSocket(await serverFor(t), requests + get('GET /healthz', 'Connection: close\r\n'));
  const received = await client.closed;
  assert.equal(received.match(/HTTP\/1.1 200/g).length, 202);
  assert.equal(received.match(/"status":"ok"/g).length, 201);
});

test('the log has a line for each request, under the id of its answer and without its query', async () => {
  const server = await startServer(['--log', 'json']);
  const first = await ask(`${server.url}/healthz?token=sesame`, { headers: { 'x-request-id': 'a b' } });
  await ask(`${server.url}/%0A%22%FF`, { headers: { 'x-request-id': 'from-proxy' } });
  await server.stop();
  const lines = server.stderr.trim().split('\n').map((line) => JSON.parse(line));
  assert.match(first.headers['x-request-id'], /^[0-9a-f]{16}$/);
  assert.deepEqual(
    lines.map(({ id, path, status }) => [id, path, status]),
    [[first.headers['x-request-id'], '/healthz', 200], ['from-proxy', '/\n"\ufffd', 404]],
  );
});

test('a path cannot add lines or escapes to the text log', async () => {
  const server = await startServer();
  await ask(`${server.url}/a%0Ab%1B[31m`);
  await server.stop();
  assert.match(server.stderr, /^\S+Z [0-9a-f]{16} 127\.0\.0\.1 GET \/a\?b\?\[31m 404 \d+B [\d.]+ms\n$/);
});

test('a log that nobody reads delays neither answers nor the exit', async () => {
  const pipe = join(scratch(), 'log');
  execFileSync('mkfifo', [pipe]);
  const unread = openSync(pipe, 'r+');
  const server = await startServer([], { stdio: ['ignore', 'pipe', unread] });
  const client = await openSocket(server, 'GET /healthz HTTP/1.1\r\n\r\n'.repeat(3000) + 'GET /healthz HTTP/1.0\r\n\r\n');
  assert.equal((await client.closed).match(/200 OK/g).length, 3001);
  assert.equal(await server.stop(), 0);
  closeSync(unread);
});

test('metrics count requests by route and status, and no client adds a label', async (t) => {
  const { url } = await serverFor(t);
  for (const path of ['/v1/occupancy', '/v1/occupancy', '/made-up']) await ask(url + path);
  const { text } = await ask(`${url}/metrics`);
  assert.match(text, /^warpfit_requests_total\{route="\/v1\/occupancy",status="400"\} 2$/m);
  assert.match(text, /^warpfit_request_duration_seconds_bucket\{route="other",le="\+Inf"\} 1$/m);
  assert.match(text, /^warpfit_cross_check_mismatches 0$/m);
  assert.doesNotMatch(text, /made-up/);
});

test('SIGTERM finishes the request in flight, and does not wait for idle connections', async () => {
  const server = await startServer(['--idle-timeout', 86400]);
  const body = JSON.stringify(query);
  const idle = await openSocket(server, '\r\n');
  const busy = await openSocket(
    server,
    `POST /v1/occupancy HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: ${body.length}\r\n\r\n`,
  );
  await busy.until(/100 Continue/);
  const stopped = server.stop();
  assert.equal(await idle.closed, '');
  process.kill(server.pid, 'SIGTERM'); // `timeout` sends it twice
  busy.socket.write(body);
  assert.match(await busy.closed, /200 OK.*Connection: close.*"max_block":384/s);
  assert.equal(await stopped, 0);
});

test('no upload or socket is inherited by child processes, and even SIGKILL leaves no upload behind', { skip: lacksStandIn }, async (t) => {
  const spool = scratch();
  // A driver that hangs keeps the socket of the check at start open, so no descriptor closes while it is looked at.
  const driver = standIn('hang_init', { WARPFIT_DRIVER_TIMEOUT: '3600' });
  const server = await serverFor(t, ['--spool-dir', spool, '--request-timeout', 86400], { env: driver.env });
  await hungProcess(driver);
  await openSocket(server, 'POST /v1/inspect HTTP/1.1\r\nContent-Length: 100\r\n\r\nptxas');
  const isUpload = ({ target }) => target.startsWith(spool) && target.endsWith('(deleted)');
  const isSocket = ({ number, target }) => number > 2 && target.startsWith('socket');
  const held = await eventually(() => {
    const all = descriptorsOf(server.pid);
    return all.some(isUpload) && all;
  });
  assert.ok(held.filter(isSocket).length >= 3, "the listener, the client's and the driver's");
  assert.deepEqual(held.filter((one) => (isUpload(one) || isSocket(one)) && !one.closesOnExec), []);
  await server.stop('SIGKILL');
  assert.deepEqual(readdirSync(spool), []);
});

test('a port in use and a bad option are errors that name the cause', async (t) => {
  const { port } = await serverFor(t);
  for (const [args, message] of [
    [['--port', port], new RegExp(`Port ${port} is already in use`)],
    [['--port', 70000], /port must be from 0 to 65,535/],
    [['--max-upload', '1X'], /max_upload must be a size/],
    [['--log', 'xml'], /text, json or off/],
    [['--cors', 'example.org'], /https:\/\//],
    [['--trusted-proxy', 'localhost'], /takes addresses/],
    [['--path-prefix', '/a b'], /plain path/],
    [['--spool-dir', '/dev/null'], /Uploads cannot be stored/],
  ]) {
    const result = run(['serve', ...args], { timeout: 60_000 });
    assert.equal(result.status, 2);
    assert.match(result.stderr, message);
  }
});

test('options come from WARPFIT_ variables, and a flag wins', async (t) => {
  const env = { WARPFIT_PATH_PREFIX: 'tools/warpfit/', WARPFIT_MAX_JSON: '1', WARPFIT_PORT: 'tcp://10.0.0.1:80' };
  const server = await serverFor(t, ['--port', 0, '--max-json', '1K'], { env });
  assert.equal(server.stdout, `Listening on http://127.0.0.1:${server.port}/tools/warpfit/\n`);
  assert.equal((await ask(`${server.url}/v1/occupancy`, { body: JSON.stringify(query) })).status, 200);
  const state = `?gpu=t4&name=${'%0A'.repeat(2000)}`;
  assert.equal((await ask(server.url + state)).headers.location, `/tools/warpfit/${state}`);
  assert.equal((await ask(`http://127.0.0.1:${server.port}/healthz`)).status, 200);
  assert.equal((await ask(`${server.url}x/healthz`)).status, 404);
  assert.match(run(['serve'], { env: { WARPFIT_PORT: 'x' } }).stderr, /comes from WARPFIT_PORT/);
});
