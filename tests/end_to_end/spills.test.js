// Spills and register caps from committed cubins. The bytes are ptxas's, in the logs beside them, and the lines
// are those of `nvdisasm -g`.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { logFile, saved } from './support/logs.js';
import { ask, serverFor } from './support/server.js';
import { answer, data, lacks, run } from './support/warpfit.js';

const sample = (name) => data(`binaries/${name}.cubin.xz`);
const [cubin, unlisted, log] = [sample('spills'), sample('spills_unlisted'), data('binaries/spills.txt')];
const byName = (args, what) => Object.fromEntries(answer(['inspect', ...args]).kernels.map((each) => [each.name, what(each)]));
const spills = (...args) => byName(args, (each) => [each.spill_stores, each.spill_loads]);
const linesOfCapped = [[6, 48, 16], [13, 0, 32], [8, 8, 8]].map(([line, stores, loads]) => ({ file: '/project/spills.cuh', line, stores, loads }));

test('a cubin gives the spills that ptxas printed, with those of the functions that a kernel calls', () => {
  for (const name of ['spills', 'spills_sm_61']) {
    const text = readFileSync(data(`binaries/${name}.txt`), 'utf8');
    const callee = /for callee\n.* (\d+) bytes spill stores, (\d+) bytes/.exec(text).slice(1).map(Number);
    const printed = spills(data(`binaries/${name}.txt`));
    assert.deepEqual(spills(sample(name)), { ...printed, caller: printed.caller.map((bytes, i) => bytes + callee[i]) }, name);
  }
  const linked = byName([sample('spills_linked')], (each) => [each.spill_stores > 0, each.callee_spills > 0]);
  assert.deepEqual([linked.caller, linked.capped, linked.loose], [[true, true], [true, false], [false, false]]);
});

test('before CUDA 12.6 the spills are unknown, and no rule on them passes', () => {
  assert.deepEqual(new Set(Object.values(spills(unlisted)).flat()), new Set([null]));
  const { status, stderr } = run(['check', unlisted, '--no-spills']);
  assert.deepEqual([status, /12\.6.*-Xptxas -v/.test(stderr)], [2, true]);
  assert.match(answer(['diff', unlisted, unlisted]).summary, /Not compared for spills: 4\./);
});

test('--spills names the lines, the largest first, and they are saved', async (t) => {
  const lines = (...args) => byName([...args, '--spills'], (each) => each.spill_lines);
  assert.deepEqual([lines(cubin).capped, lines(cubin).array], [linesOfCapped, []]);
  assert.deepEqual(lines(saved(run(['inspect', cubin, '--spills', '--json']).stdout)), lines(cubin));
  assert.match(run(['inspect', cubin, '--spills']).stdout, /capped on sm_86\n.*\n +48 +16 +\/project\/spills\.cuh:6\n/);
  assert.match(answer(['inspect', log, '--spills']).warnings.join(), /2 kernels with spills.*-lineinfo/);

  const { url } = await serverFor(t);
  const { json } = await ask(`${url}/v1/inspect?spills=true&kernel=capped`, { body: readFileSync(cubin) });
  assert.deepEqual(json.kernels[0].spill_lines, linesOfCapped);
});

test('a damaged line table costs only the lines', { skip: lacks('xz') }, () => {
  const bytes = spawnSync('xz', ['-dc', cubin]).stdout;
  const directory = bytes.indexOf('/project\0');
  bytes.fill(0xff, directory - 24, directory);
  const { kernels, warnings, losses } = answer(['inspect', saved(bytes), '--spills', '--kernel', 'capped']);
  assert.deepEqual([kernels[0].spill_stores, kernels[0].spill_lines, losses], [56, [], []]);
  assert.match(warnings[0], /line table.*source lines are not known/);
});

test('a spill finding names its worst line, and reports point there', () => {
  const args = ['check', cubin, '--no-spills', '--kernel', 'capped'];
  const env = { ...process.env, GITHUB_WORKSPACE: '/project' };
  assert.match(answer(args).violations[0].message, /The worst line is \/project\/spills\.cuh:6, with 64 bytes/);
  assert.match(run([...args, '--format', 'github'], { env }).stdout, /^::error file=spills\.cuh,line=6,/);
  const placeOf = (...words) => JSON.parse(run([...words, '--format', 'sarif'], { env }).stdout).runs[0].results[0].locations[0].physicalLocation;
  assert.match(run([...args, '--format', 'github'], { env: { ...env, GITHUB_WORKSPACE: '/elsewhere' } }).stdout, /^::error file=\/project\/spills\.cuh,line=6,/);
  assert.deepEqual(placeOf(...args), { artifactLocation: { uri: 'spills.cuh' }, region: { startLine: 6 } });
  assert.deepEqual(placeOf('check', cubin, '--max-registers', 32), { artifactLocation: { uri: 'spills.cu' }, region: { startLine: 5 } });
});

test("a log and its binary do not differ by a callee's spills, and a baseline has no source paths", () => {
  assert.deepEqual([answer(['diff', log, cubin]).changes, answer(['diff', cubin, log]).changes], [[], []]);
  assert.doesNotMatch(run(['check', cubin, '--save-baseline', '-']).stdout, /project/);
});

test('a baseline without spill counts still shows that a kernel with no stack began to spill', () => {
  const kernels = [{ name: 'capped', arch: 'sm_86', registers: 24, static_shared: 0, stack: 0, spill_stores: null, spill_loads: null }];
  const { violations } = answer(['check', cubin, '--baseline', saved(JSON.stringify({ format_version: 1, kernels }))]);
  assert.deepEqual(violations.map((each) => each.kind), ['began_to_spill']);
});

describe('advice', () => {
  const fixFor = (file, name) => answer(['check', file, '--no-spills', '--kernel', name]).violations[0].advice[0].message;

  test('names the cap that a kernel has, and none that it has not', () => {
    assert.match(fixFor(cubin, 'capped'), /^__maxnreg__ holds it to 24 registers/);
    assert.match(fixFor(cubin, 'bounded'), /^Its launch bounds hold it to 64 registers/);
    assert.equal(byName([sample('spills_linked')], (each) => each.capped_by).loose, 'maxrregcount');
    assert.equal(byName([unlisted], (each) => each.capped_by).capped, 'maxnreg_or_maxrregcount');
    assert.doesNotMatch(fixFor(logFile({ name: 'full', registers: 255, spills: 64 }), 'full'), /raise|cap|loosen/i);
  });

  test('for fewer registers warns a kernel that spills', () => {
    const spilling = logFile({ name: 'k', registers: 72, spills: 100 });
    for (const args of [['occupancy', '--from', spilling, '--block', 256], ['occupancy', '--from', spilling, '--block', 1024],
      ['occupancy', '--from', spilling, '--block', 256, '--min-blocks', 4], ['explain', spilling, '--block', 1024]]) {
      const result = answer(args);
      const lower = (result.advice ?? result.findings[0].advice).filter((each) => each.change?.registers);
      assert.ok(lower.length > 0 && lower.every((each) => /already spills 200 bytes/.test(each.message)), args.join(' '));
      assert.ok(result.notes.some((note) => note.code === 'spills'));
    }
  });

  test('never gives a __maxnreg__ kernel launch bounds, which nvcc refuses beside it', () => {
    const kernels = [{ name: 'k', arch: 'sm_80', registers: 96, static_shared: 0, register_cap: 96, capped_by: 'maxnreg' }];
    const file = saved(JSON.stringify({ format_version: 1, kernels }));
    assert.equal(answer(['inspect', cubin, '--kernel', 'capped']).kernels[0].query.maxnreg, 24);
    for (const command of [['occupancy', '--from', file], ['occupancy', '--min-blocks', 2, '--from', file], ['explain', file], ['check', file]]) {
      const { stdout } = run([...command, '--block', 1024]);
      assert.match(stdout, /__maxnreg__\(64\)/);
      assert.doesNotMatch(stdout, /__launch_bounds__|maxrregcount/);
    }
  });
});
