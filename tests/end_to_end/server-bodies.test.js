// What the routes that take files make of a body.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';

import { ask, openSocket, serverFor } from './support/server.js';
import { data, lacks } from './support/warpfit.js';

const logPath = data('cases/logs/ptxas_cuda13_multiarch.txt');
const log = readFileSync(logPath, 'utf8');
const text = 'too many resources requested for launch';
const launch = { gpu: 'RTX 3090', registers: 72, block: 1024 };
const asForm = { 'content-type': 'application/x-www-form-urlencoded' };

test('explain gives the same answer for its fields in the URL, as JSON and as a form', async (t) => {
  const { url } = await serverFor(t);
  const form = new URLSearchParams({ ...launch, text }).toString();
  const expected = await ask(`${url}/v1/explain?${form}`, { method: 'POST' });
  assert.equal(expected.json.findings[0].certainty, 'proven');
  for (const options of [
    { body: JSON.stringify({ text, ...launch }), headers: { 'content-type': 'application/json' } },
    { body: `\ufeff${JSON.stringify({ ...launch, text }, null, 2)}\r\n`, headers: asForm },
    { body: gzipSync(JSON.stringify({ text, ...launch })), headers: { 'content-encoding': 'gzip' } },
    { body: JSON.stringify({ text: `${text}${'\n'.repeat(100_000)}`, ...launch }) },
    { body: form, headers: asForm },
    { body: `text=${text}&gpu=RTX 3090&registers=72&block=1024`, headers: asForm },
  ]) {
    assert.deepEqual((await ask(`${url}/v1/explain`, options)).json, expected.json, String(options.body).slice(0, 80));
  }
});

test('a slip in such fields is an error, and does not make a file of them', async (t) => {
  const { url } = await serverFor(t, ['--max-json', '100K']);
  for (const [path, body, status, detail] of [
    ['explain', JSON.stringify({ regisers: 72, text }), 400, /Did you mean 'registers'/],
    ['explain', `text=${text}&blok=1`, 400, /Did you mean 'block'/],
    ['explain', `{"text": "${text}", "gpu": t4}`, 400, /not valid JSON/],
    ['explain', JSON.stringify({ text: 'x'.repeat(200_000) }), 413, /--max-json/],
    ['inspect', '{"gpu": "t4"}', 400, /Send a build log or a binary/],
    ['check', 'gpu=t4&block=256', 400, /Send the build/],
  ]) {
    const reply = await ask(`${url}/v1/${path}`, { body });
    assert.equal(reply.status, status, body.slice(0, 80));
    assert.match(reply.json.detail, detail);
  }
});

test('a file that resembles fields is still read as a file', async (t) => {
  const { url } = await serverFor(t);
  const saved = await ask(`${url}/v1/inspect?gpu=h100`, { body: log });
  const again = await ask(`${url}/v1/inspect`, { body: saved.text.trim(), headers: asForm });
  assert.equal(again.json.kernels.length, saved.json.kernels.length);
  for (const body of [
    `block=1024 failed: ${text}`,
    `CUDA_LAUNCH_BLOCKING=1 ./app && echo done\n${text}\n`,
    `{"level": "error", "message": "${text}"}`,
    `{"text": "started"}\n{"text": "${text}"}\n`,
  ]) {
    const { json } = await ask(`${url}/v1/explain`, { body, headers: asForm });
    assert.equal(json.errors?.length, 1, body);
  }
});

test('an upload sent with curl -d gets a hint at --data-binary', { skip: lacks('curl') }, async (t) => {
  const { url } = await serverFor(t);
  const curl = (flag, path, route) =>
    JSON.parse(execFileSync('curl', ['-s', '--noproxy', '*', flag, `@${path}`, `${url}/v1/${route}`], { encoding: 'utf8' }));
  for (const path of [logPath, data('binaries/sm_80.cubin'), data('binaries/kernels.ptx')]) {
    for (const route of ['inspect', 'check?gpu=a100']) {
      assert.match(curl('-d', path, route).detail, /curl -d.*--data-binary/, `${route} ${path}`);
      assert.equal(curl('--data-binary', path, route).detail, undefined);
    }
    assert.match(JSON.stringify(curl('-d', path, 'explain').notes), /--data-binary/);
    assert.doesNotMatch(JSON.stringify(curl('--data-binary', path, 'explain')), /--data-binary/);
  }
  assert.doesNotMatch((await ask(`${url}/v1/explain`, { body: text, headers: asForm })).text, /--data-binary/);
});

test('a chunked body may have extensions and trailers, and a malformed one is never taken in part', async (t) => {
  const server = await serverFor(t);
  const chunked = (chunks) =>
    openSocket(server, `POST /v1/explain HTTP/1.1\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n${chunks}`);
  const whole = await chunked(`4;a=b\r\ntoo \r\n23\r\n${text.slice(4)}\r\n0\r\nDigest: x\r\n\r\n`);
  assert.match(await whole.closed, /200 OK.*"number":701/s);
  assert.match(await (await chunked(`4\r\n${text}\r\n0\r\n\r\n`)).closed, /400 .*longer than it says/s);
});

test('joined gzip files are read to the end', async (t) => {
  const { url } = await serverFor(t);
  const body = Buffer.concat([log.slice(0, 1000), log.slice(1000)].map((part) => gzipSync(part)));
  const joined = await ask(`${url}/v1/inspect`, { body, headers: { 'content-encoding': 'gzip' } });
  assert.equal(joined.text, (await ask(`${url}/v1/inspect`, { body: log })).text);
});
