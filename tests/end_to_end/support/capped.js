// Runs warpfit under a cap on memory and on processor time, so that unbounded work fails a test.
import { readFileSync } from 'node:fs';

import { serverFor } from './server.js';
import { executable, lacks, run } from './warpfit.js';

// A sanitizer's shadow memory would not fit a cap, nor its pace.
export const canCap = !lacks('prlimit') && !/__[at]san_init/.test(readFileSync(executable, 'latin1'));

// Each thread's stack counts as memory, so the cap holds only on a known number of processors.
function twoProcessors() {
  const [, first, last = first] = /Cpus_allowed_list:\s+(\d+)(?:-(\d+))?/.exec(readFileSync('/proc/self/status', 'utf8'));
  return `${first}-${Math.min(Number(first) + 1, Number(last))}`;
}

function wrapperOf({ megabytes = 512, seconds = 60 }) {
  if (!canCap) return [];
  return ['taskset', '--cpu-list', twoProcessors(), 'prlimit', `--data=${megabytes << 20}`, `--cpu=${seconds}`];
}

// As run(), with `megabytes` and `seconds` among the options.
export function runCapped(args, options = {}) {
  const [program, ...words] = [...wrapperOf(options), executable, ...args];
  return run(words, { ...options, program });
}

// As serverFor(), with `megabytes` and `seconds` among the options.
export const cappedServer = (t, args, options = {}) => serverFor(t, args, { ...options, wrapper: wrapperOf(options) });

// The most memory that a server has held so far.
export const peakMegabytes = (server) => Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, 'utf8'))[1]) / 1024;
