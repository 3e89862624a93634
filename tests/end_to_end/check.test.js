import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { logFile, saved } from './support/logs.js';
import { serverFor } from './support/server.js';
import { answer, executable, lacks, root, run } from './support/warpfit.js';

const build = logFile(
  { name: '_Z4gemmPf', registers: 72 },
  { name: '_Z4gemmPf', registers: 80, arch: 'sm_75' },
  { name: '_Z4copyPf', registers: 16 },
  { name: '_Z6legacyPf', registers: 32, spills: 24 },
);
const kinds = (result) => result.violations.map((each) => `${each.kind} ${each.demangled} ${each.gpu ?? each.arch}`);
const withRules = (rules, ...more) => ['check', build, '--rules', saved(rules), ...more];

test('the common rules work as flags, and each violation carries its advice', () => {
  const result = answer(['check', build, '--gpu', 'sm_80', '--block', 256, '--min-occupancy', '50%', '--max-registers', 64, '--no-spills']);
  assert.deepEqual(kinds(result), [
    'min_occupancy gemm(float*) sm_80',
    'max_registers gemm(float*) sm_80',
    'max_spills legacy(float*) sm_80',
  ]);
  assert.deepEqual([result.violations[0].advice[0].change, result.violations[0].advice[0].occupancy], [{ registers: 64 }, 0.5]);
  assert.ok(result.violations.every((each) => each.advice.length > 0));
  assert.equal(run(['check', build, '--block', 1024]).status, 1);
  assert.equal(run(['check', build, '--block', 768]).status, 0);
});

test('a named GPU must have code, and gets the flag to add', () => {
  const result = answer(['check', build, '--gpu', 't4']);
  assert.deepEqual(kinds(result), ['has_code copy(float*) Tesla T4']);
  assert.deepEqual([result.violations[0].kernels, result.violations[0].others], [2, ['legacy(float*)']]);
  assert.equal(result.violations[0].advice[0].code, '-gencode arch=compute_75,code=sm_75');
  assert.equal(run(['check', build, '--gpu', 'RTX 3090']).status, 0);
  assert.equal(answer(['check', build, '--gpu', '2.1']).violations[0].advice[0].code, '-gencode arch=compute_20,code=sm_21');
});

test('rules take the top level as defaults, and an exception allows only what it names', () => {
  const result = answer(withRules(`
    gpu = 8.0
    [[rule]]
    kernel = ["gemm", "cop?"]
    block = [16, 16]
    dynamic_shared = "64K"
    max_dynamic_shared = "max"
    min_blocks = 2
    [[rule]]
    no_spills = true
    max_stack = 16
    [[exception]]
    kernel = "legacy"
    allow = ["no_spills"]
    reason = "runs once"
    [[exception]]
    kernel = "copy"
    reason = "stale"`));
  assert.deepEqual(kinds(result), ['max_stack legacy(float*) sm_80']);
  assert.deepEqual(result.allowed.map((each) => [each.kind, each.reason]), [['max_spills', 'runs once']]);
  assert.match(result.warnings.join(), /line 16 .* not needed/);
});

test('a gate never passes by accident', () => {
  const ptx = saved('.version 8.0\n.target sm_80\n.address_size 64\n.visible .entry k()\n{\nret;\n}\n');
  const cases = [
    [['check', saved('make: Nothing to be done.\n'), '--max-registers', 64], /-Xptxas -v/],
    [['check', build], /nothing to check/],
    [withRules(''), /nothing to check/],
    [withRules('[[rule]]\nkernel = "gemm"\n'), /line 1: .*nothing to check/],
    [withRules('[[rule]]\nkernel = ["gemm", "gone"]\nmax_registers = 255'), /matches no kernel with 'gone'/],
    [withRules('[[rule]]\n\nmax_regsters = 64'), /line 3: .*Did you mean 'max_registers'/],
    [withRules('[[rulez]]\nmax_registers = 64'), /line 1: .*Did you mean 'rule'/],
    [withRules('[[rule]]\nblock = 256\nmin_occupancy = 50'), /line 3: .*50%/],
    [withRules('gpu = "rtx 9999"\n[[rule]]\nblock = 256'), /line 1: No GPU/],
    [withRules('max_registers = 255\n[[exception]]\nkernel = "gemm"'), /line 2: .*reason/],
    [withRules('max_registers = '), /line 1: This is not valid TOML/],
    [withRules('format_version = 2'), /later warpfit/],
    [['check', build, '--min-occupancy', 0.5], /State the launch with block/],
    [['check', ptx, '--max-registers', 64], /only PTX/],
    [['check', ptx, '--gpu', 'a100', '--block', 1024, '--estimate=false'], /only PTX/],
    [['check', build, '--rules', 'no-such.toml'], /No such file/],
    [['check', build, '--baseline', logFile({ name: 'other', registers: 8 })], /no kernel in common/],
  ];
  for (const [args, message] of cases) {
    const result = run(args);
    assert.match(result.stderr, message);
    assert.equal(result.status, 2);
  }
  assert.equal(run(['check', ptx, '--gpu', 'a100', '--block', 256]).status, 0);
});

const awkward = 'void apply<op<&lib::operator|>, "%`x`">(a<b>&, int*)';
const short = 'apply<op<&lib::operator|>, "%`x`">';
const awkwardArgs = ['check', logFile({ name: awkward, registers: 72 }), '--rules', saved('max_registers = 64', 'my rules.toml')];
const formatted = (format) => run([...awkwardArgs, '--format', format]).stdout;

test('a name full of special characters is intact in text, JSON, Markdown, SARIF and annotations', () => {
  assert.ok(formatted('text').includes(short));
  assert.equal(JSON.parse(formatted('json')).violations[0].demangled, awkward);
  assert.ok(formatted('markdown').includes(`\`\` ${short} \`\``));
  const [, file, message] = /^::error file=([^,]*),line=1,title=[^:]*::(.*)$/m.exec(formatted('github'));
  assert.ok(file.endsWith('my rules.toml') && decodeURIComponent(message).startsWith(short));

  const sarif = JSON.parse(formatted('sarif'));
  const [{ tool, results: [result] }] = sarif.runs;
  assert.deepEqual([sarif.version, tool.driver.name, result.level], ['2.1.0', 'warpfit', 'error']);
  assert.deepEqual(tool.driver.rules.map((rule) => rule.id), [result.ruleId]);
  assert.equal(result.locations[0].logicalLocations[0].fullyQualifiedName, awkward);
  assert.match(result.locations[0].physicalLocation.artifactLocation.uri, /^file:\/\/\/\S+my%20rules\.toml$/);
});

test('JUnit output is well-formed XML with the name intact', { skip: lacks('xmllint') }, () => {
  const select = (xml, path) => spawnSync('xmllint', ['--xpath', path, '-'], { input: xml, encoding: 'utf8' }).stdout.trim();
  assert.equal(select(formatted('junit'), 'string(//testcase[failure]/@name)'), `${short} [sm_80]`);
  assert.equal(select(formatted('junit'), 'string(/testsuites/@failures)'), '1');
  assert.equal(select(run(['check', build, '--max-registers', 255, '--format', 'junit']).stdout, 'count(//testcase)'), '1');
});

test('curl alone can check a build, and fails on a violation when asked to', { skip: lacks('curl') }, async (t) => {
  const server = await serverFor(t);
  const curl = (query, ...args) =>
    spawnSync('curl', ['-sS', '--noproxy', '*', '--fail-with-body', ...args, `${server.url}/v1/check?${query}`], { encoding: 'utf8' });
  const parts = ['-F', `file=@${build}`, '-F', `rules=@${saved('max_registers = 72')}`];
  assert.deepEqual(kinds(JSON.parse(curl('', ...parts).stdout)), ['max_registers gemm(float*) sm_75']);
  assert.equal(curl('', ...parts).status, 0);
  assert.equal(curl('fail=true&max_registers=80', '-F', `log=@${build}`, '-F', `files=@${build}`).status, 0);
  const failed = curl('fail=true&format=text', ...parts);
  assert.deepEqual([failed.status, /Failed: 1 violation/.test(failed.stdout)], [22, true]);
  assert.equal(curl('fail=true&max_registers=80', '--data-binary', `@${build}`).status, 0);
  assert.equal(curl('fail=true', '-F', `file=@${build}`, '-F', `baseline=@${logFile({ name: '_Z4gemmPf', registers: 32 })}`).status, 22);
  assert.match(curl('max_registers=80', ...parts.slice(0, 2), '-F', `rulez=@${build}`).stdout, /"field":"rulez"/);
});

test('the GitHub Action annotates, writes the summary, and fails with the check', () => {
  const summary = saved('');
  const result = spawnSync(join(root, 'scripts/github-check'), {
    encoding: 'utf8',
    env: { PATH: `${dirname(executable)}:${process.env.PATH}`, FILES: `${build}\n`, OPTIONS: '--gpu=RTX 3090\n--block=1024', GITHUB_STEP_SUMMARY: summary },
  });
  assert.equal(result.status, 1);
  assert.match(result.stdout, /^::error .*gemm/);
  assert.match(readFileSync(summary, 'utf8'), /`gemm` on NVIDIA GeForce RTX 3090/);
});
