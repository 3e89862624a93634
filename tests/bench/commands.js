// Usage: node tests/bench/commands.js [LIBRARY]
// The command's start-up, a batch, `check` beside `inspect`, and how `check` and `diff` grow. LIBRARY defaults to cuBLAS.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { ptxasLog, saved } from '../end_to_end/support/logs.js';
import { executable } from '../end_to_end/support/warpfit.js';

// The median wall time in milliseconds of each command, run in turns.
function medians(rounds, ...commands) {
  const times = commands.map(() => []);
  for (let round = 0; round < rounds; ++round) {
    commands.forEach(([program, ...args], i) => {
      const start = performance.now();
      const { status, stderr } = spawnSync(program, args, { stdio: ['ignore', 'ignore', 'pipe'] });
      times[i].push(performance.now() - start);
      if (status !== 0 && status !== 1) throw new Error(`${args.join(' ')}: ${stderr}`);
    });
  }
  return times.map((each) => each.sort((a, b) => a - b)[each.length >> 1]);
}
const warpfit = (words, ...files) => [executable, ...words.split(' '), ...files];

const [idle, start] = medians(101, ['true'], warpfit('occupancy --gpu 3090 --registers 72 --block 1024'));
console.log(`Start and answer: ${start.toFixed(1)} ms, of which starting any program takes ${idle.toFixed(1)} (target: under 20)`);

const gpus = ['8.6', 'sm_90', 'RTX 3090', 'a100', 't4'];
const query = (_, i) => JSON.stringify({ gpu: gpus[i % 5], registers: 16 + (i % 97), block: 1 + ((i * 7) % 1024), advice: false });
const [batch] = medians(5, warpfit('occupancy --batch', saved(Array.from({ length: 100_000 }, query).join('\n'))));
console.log(`100,000 queries with --batch: ${batch.toFixed(0)} ms (target: under 1,000)`);

const log = (count, extra) =>
  saved(ptxasLog(Array.from({ length: count }, (_, i) => ({ name: `kernel_${i}`, registers: 24 + (i % 60) + (i % 10 ? 0 : extra) }))));
const [small, large] = medians(5, ...[10_000, 100_000].map((count) => warpfit('diff --json', log(count, 0), log(count, 9))));
console.log(`diff: ${small.toFixed(0)} ms for 10,000 kernels, ${(large / small).toFixed(1)} times that for 100,000`);

const ruleForEach = (count) => saved(Array.from({ length: count }, (_, i) => `[[rule]]\nkernel = "kernel_${i}"\nblock = 256\n`).join(''));
const [few, many] = medians(9, ...[500, 5_000].map((count) => warpfit('check --json --rules', ruleForEach(count), log(count, 0))));
console.log(`check with a rule for each kernel: ${few.toFixed(0)} ms for 500, ${(many / few).toFixed(1)} times that for 5,000`);

const library = process.argv[2] ?? '/usr/local/cuda/lib64/libcublas.so';
if (existsSync(library)) {
  const rules = ['--max-registers 255 --block 32', '--block 256 --min-occupancy 50% --max-registers 128', '--gpu t4,a100,h100 --block 128'];
  const [inspect, ...checks] = medians(9, warpfit('inspect --json', library), ...rules.map((rule) => warpfit(`check --json ${rule}`, library)));
  console.log(`inspect: ${inspect.toFixed(0)} ms`);
  checks.forEach((time, i) => console.log(`check ${rules[i]}: ${(time / inspect).toFixed(2)} times that (target: 1.5 or less)`));
} else {
  console.log(`Skipped check: there is no ${library}.`);
}
