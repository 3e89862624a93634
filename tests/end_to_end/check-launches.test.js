// Where check gets each launch from, and what it says where it has none.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { buildOf, instance, recorded } from './support/builds.js';
import { logFile, saved } from './support/logs.js';
import { ask, serverFor } from './support/server.js';
import { answer, data, lacks, run } from './support/warpfit.js';

const check = (build, rules, ...more) => answer(['check', build, '--rules', saved(rules), ...more]);
const mixed = buildOf(
  { name: 'seen', registers: 64, max_threads: 1024, ...recorded(64) },
  { name: 'required', registers: 64, required_threads: [96, 1, 1] },
  { name: 'bounded', registers: 64, max_threads: 128 },
  { name: 'loose', registers: 64 },
);

test('a rule goes before a recording, a required block and launch bounds, which are marked as assumed', () => {
  const { violations } = check(mixed, 'min_occupancy = "100%"\n[[rule]]\nkernel = "loose"\nblock = 256');
  assert.deepEqual(violations.map((each) => [each.name, each.block_from, /of (\d+) threads/.exec(each.message)[1], /assumed/.test(each.message)]), [
    ['seen', 'observed', '64', false], ['required', 'required_block', '96', false], ['bounded', 'launch_bounds', '128', true], ['loose', 'rule', '256', false],
  ]);
  const stale = buildOf({ name: 'k', registers: 72, ...recorded(1024) });
  assert.deepEqual([check(stale, 'max_registers = 255').passed, check(stale, '[[rule]]\nblock = 256').passed], [false, true]);
});

test('a pass tells of a recorded failure that a rule overrules, and of new kernels that a baseline cannot judge', () => {
  const failed = buildOf({ name: 'k', registers: 72, ...recorded(1024), driver_error: 701 });
  assert.match(check(failed, '[[rule]]\nblock = 256').warnings.join(), /recorded launch of it failed/);
  const { summary, warnings } = answer(['check', buildOf({ name: 'old' }, { name: 'k', registers: 72 }), '--baseline', buildOf({ name: 'old' }), '--block', 1024]);
  assert.match(summary + warnings, /New, and so not compared: 1\.1 new kernel will not launch, such as k on sm_80/);
});

test('a verdict says what it covered, and a rule can require every launch', () => {
  const { summary, coverage } = check(mixed, 'max_registers = 64');
  assert.match(summary, /^Passed: 4 kernels, launches known for 3 \(1 assumed from launch bounds\)\./);
  assert.deepEqual(coverage, { kernels: 4, with_launch: 3, without_launch: ['loose'], assumed: ['bounded'] });
  const unknown = (rules) => check(mixed, rules).violations.map((each) => `${each.kind} ${each.name}`);
  assert.deepEqual(unknown('launch_known = true\ngpu = "a100,RTX 3090"'), ['launch_known loose']);
  assert.deepEqual(unknown('launch_certain = true'), ['launch_known bounded', 'launch_known loose']);
  assert.deepEqual(unknown('launch_known = true\n[[rule]]\nkernel = "loose"\nblock = 32'), []);
});

test('a launch that fails is one violation, though several rules rest on it', () => {
  const result = check(buildOf({ name: 'k', registers: 72 }), 'min_blocks = 1\n[[rule]]\nblock = 1024');
  assert.deepEqual([result.counts.violations, result.violations.length, result.rules.map((rule) => rule.violations)], [1, 1, [1, 1]]);
});

test('a GPU without code is one finding, however many kernels and rules it fails', () => {
  const build = logFile(...Array.from({ length: 893 }, (_, i) => ({ name: `k${i}`, registers: 32 })));
  const rules = 'gpu = "t4"\n[[rule]]\nblock = 256\n[[rule]]\nmax_registers = 64';
  assert.deepEqual(check(build, rules).violations.map((each) => each.kernels), [893]);
  assert.ok(run(['check', build, '--rules', saved(rules)]).stdout.length < 1000);
});

describe('arithmetic over template arguments', () => {
  const tiles = buildOf({ name: instance('tile', 128, 128, 8, 16), registers: 72 });
  const messageOf = (launch, build = tiles) => check(build, `[[rule]]\n${launch}`).violations[0]?.message;

  test('gives the block, the grid and the shared size', () => {
    assert.match(messageOf('block = "$1 * $2 / $4"'), /^A block of 1024 does not launch/);
    for (const shape of ['"$1 x ($3 + 1)"', '"$1x9"', '["$1", 9]', '"dim3($1, 0x9)"']) assert.match(messageOf(`block = ${shape}`), /^A block of 128x9 /, shape);
    assert.match(messageOf('block = 32\ndynamic_shared = "$1 * $2 * sizeof(float)"'), /65,536 bytes/);
    assert.match(messageOf('block = 32\ngrid = "1, $1 << 10"'), /131,072/);
    assert.equal(messageOf('block = "$1 * $2 / ($4 - $3) / 8"'), undefined);
    // k<Pair<1, 2>, (Mode)2048, true>
    assert.match(messageOf('block = "$2 + $3"', buildOf({ name: '_Z1kI4PairILi1ELi2EEL4Mode2048ELb1EEvPf' })), /^A block of 2049 /);
  });

  test('that is misspelt, or has no value for a kernel, never passes', () => {
    for (const [block, message] of [['$1 *', /line 2: .*not arithmetic/], ['$0', /not arithmetic/], ['$BM', /not arithmetic/], ['$5', /no value for it/], ['$1 / ($2 - $1)', /no value/]]) {
      const { status, stderr } = run(['check', tiles, '--rules', saved(`[[rule]]\nblock = "${block}"`)]);
      assert.deepEqual([status, message.test(stderr)], [2, true], stderr);
    }
  });
});

describe('a GPU that compiles the PTX', () => {
  // Cubins for sm_80 and sm_90, and PTX for compute_90.
  const args = (most, ...more) => ['check', data('binaries/kernels.o'), '--gpu', 'h100,RTX 5090', '--max-registers', most, ...more];

  test("hides no other GPU's result, and does not pass unchecked", async (t) => {
    assert.deepEqual(new Set(answer(args(8, '--estimate=false')).violations.map((each) => each.gpu)), new Set(['h100']));
    const { status, stdout } = run(args(255, '--estimate=false', '--json'));
    const open = JSON.parse(stdout);
    assert.deepEqual([status, open.passed, open.unanswered], [2, false, 5]);
    assert.match(open.summary + open.detail, /^Not decided: 0 violations[^]*RTX 5090.*only PTX/);
    assert.match(run(args(255, '--estimate=false', '--format', 'junit')).stdout, /<failure type="undecided"/);

    const { url } = await serverFor(t);
    const response = await ask(`${url}/v1/check?gpu=h100,RTX+5090&max_registers=255`, { body: readFileSync(data('binaries/kernels.o')) });
    assert.deepEqual([response.status, response.json.passed], [422, false]);
  });

  test('gets a labelled estimate from ptxas', { skip: lacks('ptxas') }, () => {
    const { passed, summary, estimates } = answer(args(255));
    assert.deepEqual([passed, /estimate answers 5 checks/.test(summary), estimates.filter((each) => each.registers > 0).length], [true, true, 5]);
    const onJit = answer(args(4)).violations.filter((each) => /5090/.test(each.gpu));
    assert.ok(onJit.length > 0 && onJit.every((each) => each.estimate && /estimate by ptxas/.test(each.message)));
  });
});

describe('--init', () => {
  const init = (...args) => {
    const { status, stdout, stderr } = run(['check', ...args, '--init']);
    assert.equal(status, 0, stderr);
    return stdout;
  };

  test('writes rules that the build passes, with no exception to spare', () => {
    const awkward = logFile({ name: 'add', registers: 200, spills: 8 }, { name: 'add2', registers: 16 }, { name: 'a"b\\c#', registers: 40 });
    const cases = [[[mixed]], [[awkward]], [[data('traces/launches_h200.json')]], [[data('binaries/triton/blackwell')]], [[data('binaries/library.a')]],
      [[data('binaries/spills_unlisted.cubin.xz')]], [[data('binaries/kernels.o')], '--gpu', 't4,a100,RTX 5090'],
      [[mixed, saved(Buffer.from('\x7fELF\x02\x01\x01', 'latin1'), 'cut.cubin')], '--kernel', 'loose']];
    for (const [files, ...flags] of cases) {
      const result = answer(['check', ...files, '--rules', saved(init(...files, ...flags))]);
      assert.deepEqual([result.passed, result.warnings.filter((each) => /not needed/.test(each))], [true, []], JSON.stringify(result));
    }
  });

  test('lists the open launches, keeps the recorded ones, and outlives a change of tiles', async (t) => {
    assert.match(init(mixed), /still open:\n# {3}loose\n/);
    const rules = init(buildOf({ name: 'seen', ...recorded(1024, 100) }, { name: instance('tile', 64), registers: 44 }));
    const later = buildOf({ name: 'seen', registers: 72 }, { name: instance('tile', 128), registers: 72, spills: 8 });
    assert.deepEqual(check(later, rules).violations.map((each) => each.kind), ['launches', 'max_registers', 'max_spills']);

    const { url } = await serverFor(t);
    assert.equal((await ask(`${url}/v1/check?init=true`, { body: readFileSync(mixed) })).text, init(mixed));
    const jit = [data('binaries/kernels.o'), '--estimate=false'];
    assert.equal(answer(['check', ...jit, '--rules', saved(init(...jit, '--gpu', 'h100,RTX 5090'))]).passed, true);
    assert.match(run(['check', mixed, '--init', '--block', 256]).stderr, /only with gpu and kernel/);
  });
});

// Triton 3.6 gave these 128, 128, 256 and 1,024 columns, and refuses to launch more than 512.
test("Triton's configurations are named by what differs, and judged on their tensor memory", () => {
  const cache = data('binaries/triton/blackwell');
  for (const file of [cache, saved(run(['inspect', cache, '--json']).stdout)]) {
    const rows = answer(['inspect', file]).kernels.map((each) => [each.configuration, each.tmem_blocks, each.launches]);
    assert.deepEqual(rows.sort(), [
      ['4 warps, 2 stages, 32,800 bytes shared', 4, true], ['4 warps, 4 stages, 65,568 bytes shared', 4, true],
      ['8 warps, 2 stages, 49,184 bytes shared', 2, true], ['8 warps, 2 stages, 98,336 bytes shared', 0, false],
    ]);
    const { status, stdout } = run(['check', file, '--gpu', 'b200']);
    assert.deepEqual([status, stdout.match(/^error.*/gm).length], [1, 1]);
    assert.match(stdout, /products \[8 warps, 2 stages, 98,336 bytes shared\] on .*\n.*1,024 columns of tensor memory, and an SM has 512/);
  }
  assert.match(answer(['explain', cache]).findings[0].message, /1,024 columns.*configuration \[8 warps, 2 stages, 98,336/);
  assert.deepEqual(answer(['explain', cache]).findings[0].advice.map((each) => each.kind), ['tmem_columns']);
  const launches = (gpu, columns) => answer(['occupancy', '--gpu', gpu, '--registers', 32, '--block', 128, '--tmem-columns', columns]).launches;
  assert.deepEqual([launches('b200', 512), launches('b200', 513), launches('h100', 1024)], [true, false, true]);
});
