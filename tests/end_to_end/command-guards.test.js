// What the command line must not do to a user's files, to a CI log, or when its streams fail.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { runCapped } from './support/capped.js';
import { logFile, ptxasLog, saved } from './support/logs.js';
import { rewritten } from './support/rewritten.js';
import { hungProcess, lacksStandIn, standIn } from './support/stand_in.js';
import { answer, data, executable, lacks, run, scratch } from './support/warpfit.js';

const withDriver = { skip: lacksStandIn };
const log = ptxasLog([{ name: 'smooth', registers: 40 }]);
const read = (...path) => fs.readFileSync(join(...path), 'utf8');

// A link like /dev/stdout. Under root, a faulty build could replace the real one.
const stdoutLink = join(scratch(), 'stdout');
fs.symlinkSync('/proc/self/fd/1', stdoutLink);

// `script` is a line of bash, in which "$@" is warpfit with `args`.
const inShell = (script, args, options = {}) => run(['-c', script, 'bash', executable, ...args], { ...options, program: 'bash' });

describe('a standard stream that fails', () => {
  const query = ['occupancy', '--gpu=a100', '--registers=72'];

  for (const [state, script] of [
    ['closed', '"$@" 2>&-'],
    ['full', '"$@" 2>/dev/full'],
    ['a pipe that nobody reads', 'exec 3> >(:); wait $!; "$@" 2>&3'],
  ]) {
    test(`the answer and the exit status stand where standard error is ${state}`, () => {
      const warns = ['inspect', '--csv', saved(log), '/bin/sh'];
      assert.match(run(warns).stderr, /^warpfit: /);
      for (const [args, status] of [[[], 2], [['occupancy', '--gpu=none', '--json'], 2], [[...query, '--block=1024'], 1], [warns, 0]]) {
        const result = inShell(`${script}; exit $?`, args);
        assert.deepEqual([result.status, result.stdout], [status, run(args).stdout], args.join(' '));
      }
    });
  }

  test('an answer that was lost gives exit status 2, with the cause', () => {
    for (const [redirection, cause] of [['>&-', /Bad file descriptor/], ['>/dev/full', /No space left/], ['>/dev/full 2>&-', /^$/]]) {
      for (const args of [[...query, '--block=256'], ['gpus', '--json'], ['check', saved(log), '--save-baseline', stdoutLink]]) {
        const result = inShell(`"$@" ${redirection}`, args);
        assert.equal(result.status, 2, `${args[0]} ${redirection}`);
        assert.match(result.stderr, cause);
      }
    }
  });

  test('a closed standard input is not taken for an empty one, or for another file', () => {
    for (const args of [['inspect', saved(log), '-'], ['check', saved(log), '--rules=-'], [...query, '--batch=-']]) {
      const result = inShell('"$@" <&-', args);
      assert.equal(result.status, 2, args[0]);
      assert.match(result.stderr, /'stdin' cannot be opened|Bad file descriptor/);
    }
  });

  test('no socket or file takes the place of a closed stream', withDriver, async (t) => {
    const driver = standIn('hang');
    const command = spawn('sh', ['-c', 'exec "$0" verify <&- >&- 2>&-', executable], { env: driver.env });
    t.after(() => command.kill());
    await hungProcess(driver);
    for (const stream of [0, 1, 2]) assert.equal(fs.readlinkSync(`/proc/${command.pid}/fd/${stream}`), '/dev/null');
  });

  test('a batch that never ends stops when its output fails', (t) => {
    const pipe = join(scratch(), 'queries');
    execFileSync('mkfifo', [pipe]);
    const writer = spawn('sh', ['-c', 'exec yes "$0" >"$1"', '{"block": 256}', pipe], { stdio: 'ignore' });
    const full = fs.openSync('/dev/full', 'w');
    t.after(() => {
      writer.kill();
      fs.closeSync(full);
    });
    const result = runCapped([...query, '--batch', pipe], { stdio: ['ignore', full, 'pipe'], seconds: 10 });
    assert.deepEqual([result.status, result.stderr], [2, 'warpfit: The output could not be written: No space left on device.\n']);
  });
});

describe("a user's text in a CI log", () => {
  // As a runner reads a line: it trims white space, and its comparison may pass over invisible characters.
  const commandsIn = (text) =>
    text.replace(/\p{Default_Ignorable_Code_Point}/gu, '').split(/[\r\n\u0085\u2028\u2029]/).filter((line) => /^\s*::|##\w*\[/.test(line));
  const hostile = [
    '::error::boom',
    '  ::error::boom',
    '\u00a0\u200d ::error::boom',
    ':\u200b:error::boom',
    'a,"b\n::error::boom',
    'a\r::error::boom',
    'a\u2028::error::boom',
    'a ##[error]boom',
    'a ###vso[task.complete result=Failed]boom',
    'a #\u200d#[error]boom',
    'a\u202e\u2066\u200f\u061cboom',
  ];
  const buildOf = (names) =>
    saved(JSON.stringify({ format_version: 1, kernels: names.map((name) => ({ name, demangled: name, arch: 'sm_80', registers: 72 })) }));

  function assertStaysText(args, options) {
    const { stdout, stderr } = run(args, options);
    assert.match(stdout + stderr, /boom/, args.join(' '));
    assert.deepEqual(commandsIn(stdout + stderr), [], args.join(' '));
    assert.doesNotMatch(stdout + stderr, /\p{Bidi_Control}/u, args.join(' '));
  }

  test("a kernel's name is no command in a table, CSV, JSON or an explanation", () => {
    const build = buildOf(hostile);
    for (const form of [[], ['--full'], ['--csv'], ['--json']]) assertStaysText(['inspect', build, ...form]);
    assertStaysText(['check', build, '--save-baseline=-']);
    assertStaysText(['check', build, '--max-registers=8', '--format=sarif']);
    assertStaysText(['explain', build, '--gpu=a100', '--block=1024']);
    assertStaysText(['occupancy', '--from', build, '--block=256']);
  });

  test("a file's name or a flag's value is no command in a row, a warning or an error", () => {
    const cwd = scratch();
    for (const name of hostile) {
      fs.writeFileSync(join(cwd, name), log);
      fs.copyFileSync('/bin/sh', join(cwd, `${name}.so`));
      assertStaysText(['inspect', name, `${name}.so`], { cwd });
      assertStaysText(['inspect', name, `${name}.so`, '--csv'], { cwd });
      assertStaysText(['check', name, '--rules', `${name}.absent`, '--json'], { cwd });
      assertStaysText(['check', name, '--save-baseline', `${name}.json`], { cwd });
      assertStaysText(['occupancy', '--gpu', name]);
    }
  });

  test("a terminal's line break brings no command to the start of a line", { skip: lacks('script') }, () => {
    const env = { ...process.env, WARPFIT: executable, LOG: saved(log), NAME: `${'x'.repeat(40)} ::error::boom` };
    const command = 'stty cols 40; "$WARPFIT" check "$LOG" --save-baseline "$NAME"';
    const { stdout } = run(['-qec', command, '/dev/null'], { program: 'script', cwd: scratch(), env });
    assert.match(stdout, /^\\::error::boom/m);
  });

  test('JSON still gives each name exactly', () => {
    const names = answer(['inspect', buildOf(hostile)]).kernels.map(({ name }) => name);
    assert.deepEqual(names.sort(), [...hostile].sort());
  });

  test('C++ names and those of other scripts are shown as they are', () => {
    const names = ['ns::tile<int[4]>::operator[]', 'f::{lambda(int)#1}::run', '行列::積', 'ядро', 'גרעין', 'هسته\u200cها', 'क्\u200dष'];
    for (const form of ['--full', '--csv', '--json']) {
      const { stdout } = run(['inspect', buildOf(names), form]);
      for (const name of names) assert.ok(stdout.includes(name), `${name} in ${stdout}`);
    }
    assert.match(run(['occupancy', '--from', saved(log), '--kernel=::ns::other', '--block=32']).stderr, /'::ns::other'/);
  });
});

describe('a file that is saved', () => {
  const baseline = run(['check', saved(log), '--save-baseline=-']).stdout;
  const older = run(['check', logFile({ name: 'older', registers: 8 }), '--save-baseline=-']).stdout;

  function folderWith(files = {}) {
    const folder = scratch();
    fs.mkdirSync(join(folder, 'sub'));
    for (const [name, content] of Object.entries({ 'build.log': log, ...files })) fs.writeFileSync(join(folder, name), content);
    return folder;
  }

  function assertSaves(cwd, name, input = 'build.log') {
    const result = run(['check', input, '--save-baseline', name], { cwd });
    assert.equal(result.status, 0, result.stderr);
    assert.equal(read(cwd, name), baseline);
  }

  function assertSpares(file, args, options, cause) {
    const before = fs.readFileSync(file);
    const result = runCapped(args, options);
    assert.deepEqual([result.status, result.stdout], [2, ''], args.join(' '));
    assert.match(result.stderr, cause);
    assert.ok(fs.readFileSync(file).equals(before));
  }

  test('--save-baseline with its name forgotten spares the first object file', () => {
    const object = fs.readFileSync(data('binaries/kernels.o'));
    const cwd = folderWith({ 'a.o': object, 'b.o': object });
    assertSpares(join(cwd, 'a.o'), ['check', '--save-baseline', 'a.o', 'b.o'], { cwd }, /'a\.o', which is not a baseline/);
    assertSpares(join(cwd, 'a.o'), ['check', '--save-baseline', 'a.o'], { cwd }, /Name the build and the baseline/);
  });

  test('it replaces no file of another kind, and finds that out before it reads the build', () => {
    for (const content of [
      log,
      '{"name": "app", "nested": {"format_version": 1, "kernels": []}}',
      '{"kernels": ["python3"]}',
      run(['check', saved(log), '--max-registers=64', '--json']).stdout,
      read(data('gpu/profiles/lab-hopper.json')),
      '['.repeat(1 << 20),
    ]) {
      const file = saved(content);
      assertSpares(file, ['check', 'absent.o', '--save-baseline', file], {}, /is not a baseline/);
    }
  });

  test('it replaces no input, under any of its names', () => {
    const cwd = folderWith({ 'old.json': older, 'sub/only.json': older, 'warpfit.toml': '' });
    fs.symlinkSync('old.json', join(cwd, 'soft.json'));
    fs.linkSync(join(cwd, 'old.json'), join(cwd, 'hard.json'));
    for (const [input, output] of [
      ['old.json', 'old.json'],
      ['old.json', 'sub/../old.json'],
      ['old.json', 'soft.json'],
      ['soft.json', 'old.json'],
      ['old.json', 'hard.json'],
      ['sub', 'sub/only.json'],
      ['build.log', 'warpfit.toml'],
    ]) {
      assertSpares(join(cwd, output), ['check', input, '--save-baseline', output], { cwd }, /which is an input/);
    }
    assertSpares(join(cwd, 'build.log'), ['check', '.', '--save-baseline=build.log'], { cwd }, /is not a baseline/);
    assert.match(inShell('"$@" <old.json', ['check', '-', '--save-baseline=old.json'], { cwd }).stderr, /which is an input/);
    assert.equal(read(cwd, 'old.json'), older);
  });

  test('it replaces a baseline however that was rewritten, and an empty file', () => {
    const { format_version, kernels } = JSON.parse(older);
    for (const content of [
      older,
      '',
      run(['inspect', saved(log), '--json']).stdout,
      older.replace('\n', '\n<<<<<<< HEAD\n'),
      JSON.stringify({ kernels: Array(5000).fill(kernels[0]), format_version }),
      ...rewritten([JSON.parse(older)]).map(([, bytes]) => bytes),
    ]) {
      assertSaves(folderWith({ 'kernels.json': content }), 'kernels.json');
    }
  });

  test('a baseline can be updated in the folder of its build', () => {
    assertSaves(folderWith({ 'kernels.json': older }), 'kernels.json', '.');
  });

  test('it keeps the mode of the file that it replaces, and a new one follows the umask', () => {
    const cwd = folderWith({ 'kernels.json': older });
    const modeOf = (name) => fs.statSync(join(cwd, name)).mode & 0o777;
    for (const mode of [0o600, 0o664, 0o444]) {
      fs.chmodSync(join(cwd, 'kernels.json'), mode);
      assertSaves(cwd, 'kernels.json');
      assert.equal(modeOf('kernels.json'), mode);
    }
    inShell('umask 027; "$@"', ['check', 'build.log', '--save-baseline=new.json'], { cwd });
    assert.equal(modeOf('new.json'), 0o640);
  });

  test('it is written through a link, also to a file that is yet to be made', () => {
    const cwd = folderWith({ 'sub/old.json': older });
    for (const name of ['old.json', 'new.json']) {
      fs.symlinkSync(`sub/${name}`, join(cwd, name));
      assertSaves(cwd, name);
      assert.equal(read(cwd, 'sub', name), baseline);
    }
    fs.symlinkSync('loop', join(cwd, 'loop'));
    for (const name of ['loop', 'sub', 'absent/']) {
      assert.match(runCapped(['check', 'build.log', '--save-baseline', name], { cwd }).stderr, /cannot be written/, name);
    }
  });

  test('it can go to standard output or a pipe', () => {
    const cwd = folderWith();
    fs.symlinkSync(stdoutLink, join(cwd, 'stdout'));
    for (const script of ['"$@" stdout', '"$@" stdout | cat', '"$@" stdout >out && cat out', '"$@" >(cat) >/dev/null']) {
      assert.equal(inShell(script, ['check', 'build.log', '--save-baseline'], { cwd }).stdout, baseline, script);
    }
  });

  test('a write that fails leaves the old file, and nothing else', () => {
    const cwd = folderWith({ 'kernels.json': older });
    const result = inShell('ulimit -f 0; "$@"', ['check', 'build.log', '--save-baseline=kernels.json'], { cwd });
    assert.deepEqual([result.status, read(cwd, 'kernels.json')], [2, older]);
    assert.match(result.stderr, /File too large/);
    assert.deepEqual(fs.readdirSync(cwd).sort(), ['build.log', 'kernels.json', 'sub']);
  });

  test('what a killed run with the same process id left behind is no obstacle', () => {
    const cwd = folderWith();
    inShell('touch .warpfit-$$.tmp; exec "$@"', ['check', 'build.log', '--save-baseline=kernels.json'], { cwd });
    assert.equal(read(cwd, 'kernels.json'), baseline);
  });

  test('verify replaces only a profile with a profile, and a recording with a recording', withDriver, () => {
    const profile = JSON.parse(read(data('gpu/profiles/lab-hopper.json')));
    const recording = read(data('gpu/h200.jsonl')).split('\n', 3).map((line) => JSON.parse(line));
    const recordings = new Map(rewritten(recording));
    for (const [manner, bytes] of rewritten([profile])) {
      const cwd = folderWith({ 'lab.json': bytes, 'answers.jsonl': recordings.get(manner) });
      const driver = { ...standIn('capability=86 sms=28'), cwd };
      assertSpares(join(cwd, 'lab.json'), ['verify', '--record=lab.json'], driver, /is not a recording/);
      assertSpares(join(cwd, 'answers.jsonl'), ['verify', '--save=answers.jsonl'], driver, /is not a profile/);
      assertSpares(join(cwd, 'build.log'), ['verify', '--save=build.log'], driver, /is not a profile/);
      assert.ok(!fs.existsSync(`${driver.file}.launched`));
      assert.equal(run(['verify', '--save=lab.json', '--record=answers.jsonl'], driver).status, 0, manner);
      for (const name of ['lab.json', 'answers.jsonl']) assert.match(read(cwd, name), /"sm_count":28/);
    }
  });

  test('a profile and a recording cannot share a file', withDriver, () => {
    const cwd = folderWith();
    const result = run(['verify', '--save=lab.json', '--record=sub/../lab.json'], { ...standIn(), cwd });
    assert.deepEqual([result.status, fs.existsSync(join(cwd, 'lab.json'))], [2, false]);
    assert.match(result.stderr, /a file each/);
  });

  test('a recording on standard output stands alone there, and replays', withDriver, () => {
    const { stdout, stderr } = run(['verify', '--record', stdoutLink], standIn('capability=86 sms=28'));
    assert.match(stderr, /No mismatch/);
    assert.equal(run(['verify', '--replay=-'], { input: stdout }).status, 0);
  });
});
