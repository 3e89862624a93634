// A program under `run` is as it is without.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { eventually, lacksStandIn } from './support/stand_in.js';
import { executable, lacks, run, scratch } from './support/warpfit.js';
import { doing, environment, oneLine, program, watch } from './support/watched.js';

// In a process group of its own. `out` and `said` grow as it runs.
function start(command, flags = []) {
  const child = spawn(executable, ['run', ...flags, '--', ...command], { env: environment(), detached: true });
  const running = { child, out: '', said: '', ended: once(child, 'close') };
  child.stdout.on('data', (bytes) => (running.out += bytes));
  child.stderr.on('data', (bytes) => (running.said = oneLine(running.said + bytes)));
  return running;
}

const inShell = (script, ...args) => run(['-c', script, executable, ...args], { program: 'sh', env: environment() });

describe('a watched program', { skip: lacksStandIn }, () => {
  test('keeps its streams, arguments and status', () => {
    const script = 'cat; printf "%s|" "$@"; echo own >&2; exit 7';
    const { stdout, stderr, status } = watch(['sh', '-c', script, 'sh', '--help', '', '--'], { input: 'in ' });
    assert.deepEqual([stdout, status], ['in --help||--|', 7]);
    assert.match(stderr, /^own\n/);
  });

  test('gets the results that it gets bare', () => {
    const [, ...steps] = doing('launch 1 1025', 'opt-in 300000', 'kernel absent', 'next malloc', 'exit 5');
    const bare = run(steps, { program, env: environment() });
    const watched = watch([program, ...steps]);
    assert.deepEqual([watched.stdout, watched.status], [bare.stdout, 5]);
  });

  test('finds no driver where it has loaded none', () => {
    assert.equal(watch([program, 'any cuInit', 'any cudaLaunchKernel', 'any malloc']).stdout, '0\n0\n1\n');
  });

  test('has the descriptors and signal settings that it has bare', () => {
    const look = "sh -c 'grep -E \"^Sig(Blk|Ign)\" /proc/self/status >&2; ls /proc/$$/fd >&2' <&- >&-";
    for (const settings of ['', 'trap "" INT PIPE HUP;']) {
      const bare = inShell(`${settings} ${look}`).stderr;
      assert.equal(inShell(`${settings} "$0" run -- ${look}`).stderr.split('\n\n')[0], bare.trimEnd());
    }
  });

  test('keeps its terminal', { skip: lacks('script') }, () => {
    const command = `'${executable}' run -- sh -c 'test -t 0 -a -t 1 -a -t 2 && read line </dev/tty && echo got $line'`;
    const options = { program: 'script', env: environment(), input: 'typed\n' };
    assert.match(run(['-qec', command, '/dev/null'], options).stdout, /got typed/);
  });

  test('has its failure told while it still runs', async () => {
    const running = start(doing('launch 1 1025', 'wait'));
    await eventually(() => running.said.includes('Cause (proven)'));
    running.child.stdin.end();
    assert.deepEqual(await running.ended, [1, null]);
  });

  test('gets each signal once, whether it is for warpfit or for the group', async () => {
    const counting = `let count = 0;
      process.on('SIGINT', () => console.log(++count));
      process.stdin.resume();
      console.log('ready');`;
    const running = start([process.execPath, '-e', counting]);
    await eventually(() => running.out === 'ready\n');
    process.kill(-running.child.pid, 'SIGINT');
    await eventually(() => running.out.endsWith('1\n'));
    await new Promise((resolve) => setTimeout(resolve, 500));
    assert.equal(running.out, 'ready\n1\n');
    running.child.kill('SIGINT');
    await eventually(() => running.out.endsWith('2\n'));
    running.child.stdin.end();
    assert.deepEqual(await running.ended, [0, null]);
  });

  test('leaves what was seen when it is killed, and warpfit ends by the same signal', () => {
    const file = join(scratch(), 'launches.json');
    const command = ['run', '--save', file, '--', ...doing('threads 100 1 32', 'raise 9')];
    const { signal, stderr } = spawnSync(executable, command, { env: environment(), encoding: 'utf8' });
    assert.equal(signal, 'SIGKILL');
    assert.match(oneLine(stderr), /400 launches of 1 kernel.*ended by signal 9/);
    assert.equal(JSON.parse(readFileSync(file, 'utf8')).kernels[0].count, 400);
  });

  test('goes on quietly when warpfit is killed', async () => {
    const script = '"$@" <&3; echo "status $?"; "$@" </dev/null; echo "status $?"';
    const steps = doing('launch 1 32', 'wait', 'growing 1000 1 32');
    const args = ['run', '--', 'sh', '-c', script, 'sh', ...steps];
    const child = spawn(executable, args, { env: environment(), stdio: ['ignore', 'pipe', 'pipe', 'pipe'] });
    let text = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (bytes) => (text += bytes));
    await eventually(() => text.includes('waiting'));
    child.kill('SIGKILL');
    await once(child, 'exit');
    child.stdio[3].end();
    await once(child, 'close');
    assert.equal(text, 'A driver may print.\nwaiting\nstatus 0\n'.repeat(2));
  });

  test('is not started where the request is bad, which gives 2', () => {
    const [mark, notes] = ['ran', 'notes.txt'].map((name) => join(scratch(), name));
    writeFileSync(notes, 'mine');
    for (const [args, words] of [
      [['--gpu', 'nonsense', '--', 'touch', mark], /nonsense/],
      [['--save', notes, '--', 'touch', mark], /notes\.txt/],
      [['--save', join(mark, 'launches.json'), '--', 'touch', mark], /launches\.json/],
      [['--', 'no-such-program'], /Cannot start 'no-such-program': No such file/],
      [['--', notes], /Permission denied/],
      [[], /Name the program/],
    ]) {
      const { status, stderr } = run(['run', ...args], { env: environment() });
      assert.equal(status, 2, stderr);
      assert.match(stderr, words);
    }
    assert.deepEqual([existsSync(mark), readFileSync(notes, 'utf8')], [false, 'mine']);
  });
});
