// The build tools against a real compiler.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { answer, executable, lacks, root, run, scratch } from './support/warpfit.js';

const skip = lacks('nvcc');
const example = join(root, 'examples/cuda-project');
const source = join(example, 'filter.cu');
const folder = scratch();

function tool(program, ...args) {
  const result = spawnSync(program, args, { cwd: folder, encoding: 'utf8' });
  return { status: result.status, output: result.stdout + result.stderr };
}
function succeed(...command) {
  const { status, output } = tool(...command);
  assert.equal(status, 0, output);
  return output;
}
function compile(name, file, ...flags) {
  writeFileSync(join(folder, `${name}.log`), succeed('nvcc', '-c', '-arch=sm_80', '-Xptxas', '-v', ...flags, file, '-o', `${name}.o`));
  return { object: join(folder, `${name}.o`), log: join(folder, `${name}.log`) };
}

test('the example builds against the installed package, until a change raises its registers', { skip: skip || (process.env.TEST_WARPFIT && 'needs the plain build') }, () => {
  succeed('cmake', '--install', dirname(executable), '--prefix', 'prefix');
  succeed('cmake', '-S', example, '-B', 'example', '-G', 'Ninja', `-DCMAKE_PREFIX_PATH=${join(folder, 'prefix')}`);
  assert.match(succeed('cmake', '--build', 'example'), /Passed: 1 kernel, launches known for 1/);
  assert.equal(succeed('example/pick-block'), '256\n');

  succeed('cmake', 'example', '-DTAPS=96');
  for (const attempt of ['first', 'again']) {
    const { status, output } = tool('cmake', '--build', 'example');
    assert.notEqual(status, 0, attempt);
    assert.match(output, /smooth on Tesla T4[^]*at most 64 registers[^]*__launch_bounds__\(1024\)/);
  }
});

test('a diff of one source with and without -G shows the figures that ptxas printed', { skip }, () => {
  const [release, debug] = [compile('release', source, '-DTAPS=48'), compile('debug', source, '-DTAPS=48', '-G')];
  const printed = ({ log }) => Number(/Used (\d+) registers/.exec(readFileSync(log, 'utf8'))[1]);
  for (const kind of ['object', 'log']) {
    const { changes } = answer(['diff', release[kind], debug[kind]]);
    assert.deepEqual(changes.map((each) => [each.old.registers, each.new.registers]), [[printed(release), printed(debug)]]);
    assert.match(changes[0].message, /stack 0 -> \d+/);
  }
  assert.deepEqual(answer(['diff', release.log, release.object]).changes, []);
});

test('a binary answers for spills as its log does', { skip }, () => {
  const { object, log } = compile('capped', source, '-DTAPS=48', '-maxrregcount=32');
  const [ofObject, ofLog] = [object, log].map((file) => answer(['check', file, '--no-spills']).violations);
  assert.deepEqual([ofObject.length, ofObject[0].message], [1, ofLog[0].message]);
  assert.match(ofObject[0].advice[0].message, /^-maxrregcount holds it to 32 registers/);
  assert.match(run(['check', compile('unlinked', source, '-rdc=true').object, '--max-registers', 64]).stderr, /relocatable/);
});

test("the estimate for PTX heeds the build's -maxrregcount, and is what ptxas makes of that GPU", { skip }, () => {
  succeed('nvcc', '-fatbin', '-gencode=arch=compute_80,code=compute_80', '-DTAPS=48', '-maxrregcount=64', source, '-o', 'jit.fatbin');
  const [{ registers, spill_stores: stores }] = answer(['check', join(folder, 'jit.fatbin'), '--gpu', 'h100', '--block', 1024]).estimates;
  const log = succeed('nvcc', '-cubin', '-gencode=arch=compute_80,code=sm_90', '-DTAPS=48', '-maxrregcount=64', '-Xptxas=-v', source);
  assert.match(log, new RegExp(` ${stores} bytes spill stores[^]*Used ${registers} registers`));
});

test('a damaged file stops the gate, though the rest of the build keeps the rules', { skip }, () => {
  const { object } = compile('whole', source);
  succeed('nvcc', '-fatbin', '-arch=sm_80', source, '-o', 'whole.fatbin');
  writeFileSync(join(folder, 'cut.fatbin'), readFileSync(join(folder, 'whole.fatbin')).subarray(0, 900));
  const result = run(['check', object, join(folder, 'cut.fatbin'), '--max-registers', 255]);
  assert.deepEqual([result.status, /Not every kernel could be read.*cut\.fatbin/.test(result.stderr)], [2, true]);
});

test('file-local kernels built in two folders give the same baseline', { skip }, () => {
  for (const flags of [[], ['-rdc=true']]) {
    const baselines = ['one', 'other'].map((name) => {
      mkdirSync(join(folder, name), { recursive: true });
      const file = join(folder, name, 'local.cu');
      writeFileSync(file, 'namespace { __global__ void a() {} }\nstatic __global__ void b() {}\nstatic int started = (a<<<1, 1>>>(), b<<<1, 1>>>(), 0);\n');
      return run(['check', compile(name, file, ...flags).object, '--save-baseline', '-']).stdout;
    });
    assert.match(baselines[0], /anonymous namespace/);
    assert.equal(baselines[0], baselines[1]);
  }
});
