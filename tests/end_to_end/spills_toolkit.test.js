// Spills from cubins against NVIDIA's own tools. TEST_EVERY_TARGET=1 compiles twenty more kernels, for every target
// of the toolkit, which takes minutes. TEST_PTXAS names another toolkit's ptxas.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { answer, data, lacks, scratch } from './support/warpfit.js';

const ptxas = process.env.TEST_PTXAS ?? 'ptxas';
const folder = scratch();

function tool(program, ...args) {
  const result = spawnSync(program, args, { cwd: folder, encoding: 'utf8', maxBuffer: 1 << 30 });
  assert.equal(result.status, 0, result.stderr);
  return result.stdout + result.stderr;
}

// Each kernel's stores and loads, with those of the functions that ptxas lists after it.
function printedSpills(log) {
  const reports = log.split("Compiling entry function '").slice(1);
  return Object.fromEntries(reports.map((report) => {
    const sum = (what) => [...report.matchAll(new RegExp(`(\\d+) bytes spill ${what}`, 'g'))].reduce((all, [, bytes]) => all + Number(bytes), 0);
    return [report.slice(0, report.indexOf("'")), [sum('stores'), sum('loads')]];
  }));
}

// For each kernel, the bytes of its local stores and loads by "file:line".
function disassembledLines(cubin) {
  const kernels = {};
  let lines, place;
  for (const line of tool('nvdisasm', '-g', '-c', cubin).split('\n')) {
    const [, kernel] = /^\.text\.(\S+):/.exec(line) ?? [];
    const [, file, number] = /\/\/## File "(.*?)", line (\d+)/.exec(line) ?? [];
    const [, operation, bits = 32] = /\b(STL|LDL)(?:\.LU)?(?:\.[SU]?(\d+))?\S* /.exec(line) ?? [];
    if (kernel) lines = kernels[kernel] = {};
    if (file) place = `${file}:${number}`;
    if (operation) (lines[place] ??= [0, 0])[operation === 'STL' ? 0 : 1] += bits / 8;
  }
  return kernels;
}

describe('spills in a cubin', { skip: lacks('nvcc') }, () => {
  let built;
  function cubins() {
    if (built) return built;
    const isFull = Boolean(process.env.TEST_EVERY_TARGET);
    tool('nvcc', '-ptx', '-lineinfo', '-arch=sm_75', ...(isFull ? ['-DMANY'] : []), data('binaries/spills.cu'));
    const targets = isFull ? [...new Set(tool(ptxas, '--help').match(/(?<=')sm_\d+(?=')/g))] : ['sm_75', 'sm_90'];
    const ptx = readFileSync(join(folder, 'spills.ptx'), 'utf8');
    if (process.env.TEST_PTXAS) {
      writeFileSync(join(folder, 'spills.ptx'), ptx.replace(/^\.version.*/m, '.version 8.4').replace('.target sm_75', '.target sm_50'));
    }
    built = targets.map((target) => {
      const cubin = join(folder, `${target}.cubin`);
      const log = tool(ptxas, '-v', '-lineinfo', `-arch=${target}`, 'spills.ptx', '-o', cubin);
      return { target, cubin, log, kernels: answer(['inspect', '--spills', cubin]).kernels };
    });
    return built;
  }

  test('are the bytes that ptxas prints', (t) => {
    for (const { target, log, kernels } of cubins()) {
      assert.deepEqual(Object.fromEntries(kernels.map((each) => [each.name, [each.spill_stores, each.spill_loads]])), printedSpills(log), target);
    }
    const spilling = cubins().flatMap(({ kernels }) => kernels).filter((each) => each.spill_stores > 0);
    assert.ok(spilling.length >= 2 * cubins().length);
    t.diagnostic(`${spilling.length} spilling kernels on ${cubins().length} targets`);
  });

  test('lie on the lines that nvdisasm gives', { skip: lacks('nvdisasm') }, () => {
    for (const { target, cubin, kernels } of cubins()) {
      const expected = disassembledLines(cubin);
      for (const { name, spill_lines: lines } of kernels.filter((each) => each.spill_stores > 0)) {
        assert.deepEqual(Object.fromEntries(lines.map((each) => [`${each.file}:${each.line}`, [each.stores, each.loads]])), expected[name], `${name} ${target}`);
      }
    }
  });
});
