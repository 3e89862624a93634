// Reports, as GitHub and GitLab read them.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { buildOf } from './support/builds.js';
import { logFile, ptxasLog, saved } from './support/logs.js';
import { folderOf } from './support/packing.js';
import { executable, root, run } from './support/warpfit.js';

const heavy = (count) => Array.from({ length: count }, (_, i) => ({ name: `k${i}`, registers: 72 }));
const twice = saved('[[rule]]\nmax_registers = 64\n[[rule]]\nmax_registers = 32\n[[exception]]\nkernel = "k2"\nreason = "timed"');
const sarifOf = (...args) => JSON.parse(run([...args, '--format', 'sarif']).stdout).runs[0];

test('SARIF describes each rule that it uses', () => {
  const before = buildOf({ name: 'a' }, { name: 'b' }, { name: 'c' }, { name: 'd', spills: 8 }, { name: 'e', registers: 26 }, { name: 'f' }, { name: 'g' },
    { name: 'h', registers: 64 }, { name: 'i' });
  const after = buildOf({ name: 'a', registers: 72 }, { name: 'b', registers: 40 }, { name: 'c', spills: 8 }, { name: 'd', spills: 80 }, { name: 'e' },
    { name: 'f', stack: 8 }, { name: 'new' }, { name: 'h' }, { name: 'i', registers: 31 });
  const rules = saved('launch_known = true\ngpu = "a100,t4"\nno_spills = true\nmax_stack = 0\nmax_registers = 8\n[[rule]]\nkernel = ["=a", "=b"]\nblock = 1024\nmin_blocks = 2\nmin_occupancy = 1.0');
  const described = [sarifOf('diff', before, after, '--max-register-growth', 0, '--max-stack-growth', 0), sarifOf('check', after, '--rules', rules)]
    .flatMap((each) => each.tool.driver.rules);
  assert.equal(described.length, 18);
  assert.ok(described.every((rule) => rule.shortDescription.text && rule.fullDescription.text && rule.help.text));
});

test('in SARIF each result has a fingerprint of its own that outlives other changes, and exceptions are no results', () => {
  const prints = (kernels) => sarifOf('check', logFile(...kernels), '--rules', twice).results.map((each) => each.partialFingerprints.primaryLocationLineHash);
  assert.equal(new Set(prints(heavy(3))).size, 4);
  assert.ok(prints([{ name: 'k1', registers: 99 }]).every((each) => prints(heavy(3)).includes(each)));
  const { results, properties } = sarifOf('check', logFile(...heavy(3)), '--rules', twice);
  assert.deepEqual([results.length, properties.allowed.length], [4, 2]);
});

test('no two JUnit cases share a name', () => {
  const overloads = [{ name: '_Z1fPf', registers: 72 }, { name: '_Z1fPd', registers: 72 }];
  const names = run(['check', logFile(...heavy(3), ...overloads), '--rules', twice, '--format', 'junit']).stdout.match(/(?<=<testcase [^>]* name=")[^"]*/g);
  assert.deepEqual([names.length, new Set(names).size], [10, 10]);
  assert.ok(names.includes('f(double*) [sm_80]'));
});

test('annotations say when GitHub will not show them all', () => {
  const first = (count) => run(['check', logFile(...heavy(count)), '--max-registers', 64, '--format', 'github']).stdout.split('\n')[0];
  assert.match(first(10), /^::error /);
  assert.match(first(11), /^::warning .*only the first 10 annotations.* 11 errors/);
});

test('the GitHub Action expands patterns, and refuses one that matches nothing', () => {
  const [one, two, three] = heavy(3).map((kernel) => ptxasLog([kernel]));
  const cwd = folderOf({ 'my build/a.o': one, 'my build/deep/b.o': two, '[c].log': three });
  const action = (FILES) => spawnSync(join(root, 'scripts/github-check'), {
    cwd, encoding: 'utf8', env: { PATH: `${dirname(executable)}:${process.env.PATH}`, FILES, OPTIONS: '--max-registers=72\n--kernel=*' },
  });
  assert.match(action('my build/*.o').stdout, /^Passed: 1 kernel/);
  assert.match(action('my build/**/*.o\r\n[c].log\n').stdout, /^Passed: 3 kernels/);
  assert.deepEqual([action('*.so').status, action('$(touch x)').status], [2, 2]);
});
