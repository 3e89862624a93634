import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { ask, serverFor, startServer } from './support/server.js';
import { run, scratch } from './support/warpfit.js';

const query = '/v1/occupancy?gpu=8.6&block=256';
const token = 'open%41sesame';
const stranger = 'https://other.example';

function tokenFile(text) {
  const path = join(scratch(), 'token');
  writeFileSync(path, text);
  return path;
}

test('with a token the API needs it, the page does not, and it is never logged', async () => {
  for (const [args, env] of [[['--token-file', tokenFile(`${token}\r\n`)], {}], [[], { WARPFIT_TOKEN: token }]]) {
    const server = await startServer(args, { env });
    const status = async (path, authorization) =>
      (await ask(server.url + path, { headers: authorization ? { authorization } : {} })).status;
    try {
      for (const path of [query, '/v1/gpus', '/v1/inspect', '/metrics', `${query}&token=${token}`]) {
        assert.equal(await status(path), 401, path);
      }
      for (const wrong of ['Bearer', 'Bearer open', `Bearer ${token}${token}`, 'Bearer openAsesame', token]) {
        assert.equal(await status(query, wrong), 401, wrong);
      }
      assert.deepEqual([await status(query, `bearer ${token}`), await status('/'), await status('/healthz')], [200, 200, 200]);
      const refusal = await ask(server.url + query);
      assert.match(refusal.headers['www-authenticate'], /^Bearer/);
      assert.match(refusal.json.detail, /Authorization: Bearer/);
    } finally {
      await server.stop();
    }
    assert.doesNotMatch(server.stdout + server.stderr, /sesame/);
  }
});

test('the server does not start beyond loopback without a token, nor with an unusable one', () => {
  for (const [args, message] of [
    [['--host', '0.0.0.0'], /needs a token.*--no-token/],
    [['--token-file', tokenFile('\n')], /is empty/],
    [['--token-file', tokenFile('sesame\nsesame')], /one line/],
    [['--token-file', join(scratch(), 'missing')], /No such file/],
  ]) {
    const result = run(['serve', '--port', 0, ...args], { env: { WARPFIT_TOKEN: '' }, timeout: 60_000 });
    assert.equal(result.status, 2);
    assert.match(result.stderr, message);
    assert.doesNotMatch(result.stderr, /sesame/);
  }
});

test("another site's page can neither post nor start GPU work, but may link to a query", async (t) => {
  const { url } = await serverFor(t);
  const work = [
    ['/v1/inspect', { body: 'ptxas' }],
    ['/v1/occupancy', { body: '{"gpu":"8.6","block":256}' }],
    [`${query}&live=true`],
    [`${query}&%6Cive=+YES`],
    ['/v1/occupancy?gpu=Device:0&block=256'],
    ['/v1/compare?gpu=t4,device:0&block=256'],
    ['/v1/verify'],
  ];
  for (const headers of [
    { origin: stranger },
    { origin: 'null' },
    { origin: 'http://127.0.0.1:1' },
    { referer: `${stranger}/page` },
    { 'sec-fetch-site': 'cross-site' },
    { 'sec-fetch-site': 'same-site' },
  ]) {
    for (const [path, options] of work) {
      assert.equal((await ask(url + path, { ...options, headers })).status, 403, `${path} ${JSON.stringify(headers)}`);
    }
    const link = await ask(`${url}${query}&live=false`, { headers });
    assert.deepEqual([link.status, link.headers['access-control-allow-origin']], [200, undefined]);
  }
  const image = { 'user-agent': 'Mozilla/5.0', 'accept-language': 'en' };
  assert.equal((await ask(`${url}${query}&live=true`, { headers: image })).status, 403);
  assert.equal((await ask(url + query, { method: 'OPTIONS', headers: { origin: stranger } })).status, 403);
});

test("the server's own page may post, also from behind a proxy", async (t) => {
  const { url } = await serverFor(t, ['--allow-host', 'lab.example.org']);
  for (const headers of [
    { origin: url },
    { referer: `${url}/?gpu=RTX%203090` },
    { origin: 'https://any.example', 'sec-fetch-site': 'same-origin', host: 'upstream' },
    { origin: 'http://any.example:81', 'x-forwarded-host': 'any.example:81' },
    { origin: 'http://lab.example.org' },
  ]) {
    assert.equal((await ask(url + query, { method: 'POST', headers })).status, 200, JSON.stringify(headers));
  }
});

test('without a token, a loopback server answers only to local and allowed names', async (t) => {
  const open = await serverFor(t, ['--allow-host', 'lab.example.org']);
  const status = async (server, host, headers) => (await ask(server.url + query, { headers: { host, ...headers } })).status;
  for (const host of ['localhost:9000', '[::1]:80', '192.168.1.5', 'app.localhost', 'upstream', 'LAB.example.org:443']) {
    assert.equal(await status(open, host), 200, host);
  }
  for (const host of ['other.example', 'localhost.other.example:80', '127.0.0.1.other.example']) {
    assert.equal(await status(open, host, { 'sec-fetch-site': 'same-origin', 'x-forwarded-host': 'localhost' }), 403, host);
  }
  const closed = await serverFor(t, [], { env: { WARPFIT_TOKEN: token } });
  assert.equal(await status(closed, 'other.example', { authorization: `Bearer ${token}` }), 200);
});

test('--cors lets in the origins that it names, and their preflight needs no token', async (t) => {
  const origin = 'https://wiki.example.org';
  const { url } = await serverFor(t, ['--cors', `${origin}/`], { env: { WARPFIT_TOKEN: token } });
  const preflight = await ask(url + query, { method: 'OPTIONS', headers: { origin } });
  assert.equal(preflight.status, 204);
  assert.match(preflight.headers['access-control-allow-headers'], /Authorization/);
  const post = async (headers) => {
    const reply = await ask(url + query, { method: 'POST', headers: { 'sec-fetch-site': 'cross-site', ...headers } });
    return [reply.status, reply.headers['access-control-allow-origin']];
  };
  const authorization = `Bearer ${token}`;
  assert.deepEqual(await post({ origin, authorization }), [200, origin]);
  assert.deepEqual(await post({ origin }), [401, origin]);
  assert.deepEqual(await post({ origin: stranger, authorization }), [403, undefined]);
});

test('a client cannot forge the address in the log, and a trusted proxy names it', async () => {
  const headers = { remote_addr: '192.0.2.1', 'x-forwarded-for': '192.0.2.2, 192.0.2.3' };
  for (const [args, client] of [[[], '127.0.0.1'], [['--trusted-proxy', '127.0.0.1'], '192.0.2.3']]) {
    const server = await startServer(['--log', 'json', ...args]);
    await ask(`${server.url}/healthz`, { headers });
    await server.stop();
    assert.equal(JSON.parse(server.stderr).client, client);
  }
});

test("only the last X-Forwarded-For line is the proxy's", async () => {
  const server = await startServer(['--log', 'json', '--trusted-proxy', '127.0.0.1']);
  for (const forged of ['192.0.2.2', '%31']) {
    await ask(`${server.url}/healthz`, { headers: { 'x-forwarded-for': [forged, '192.0.2.3'] } });
  }
  await server.stop();
  assert.deepEqual(server.stderr.trim().split('\n').map((line) => JSON.parse(line).client), ['192.0.2.3', '192.0.2.3']);
});

test('an Authorization header of 8 KB is accepted, with a token and without', async (t) => {
  const long = 'a'.repeat(8192);
  const headers = { authorization: `Bearer ${long}`, cookie: long };
  for (const env of [{}, { WARPFIT_TOKEN: long }]) {
    assert.equal((await ask((await serverFor(t, [], { env })).url + query, { headers })).status, 200);
  }
  const other = await serverFor(t, [], { env: { WARPFIT_TOKEN: token } });
  assert.equal((await ask(other.url + query, { headers })).status, 401);
});
