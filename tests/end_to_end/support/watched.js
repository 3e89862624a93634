// Runs tests/gpu/scripted_program.cpp under `warpfit run`, on the stand-in driver.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { standIn } from './stand_in.js';
import { executable, run, scratch } from './warpfit.js';

export const program = join(dirname(executable), 'scripted-program');
export const driverFile = join(dirname(executable), 'stand-in/libcuda.so.1');

// The kernels of tests/data/binaries/kernels.cu.
export const plain = 'kernel _Z5plainPf';
export const bounded = 'kernel _Z7boundedPfi';
export const stack = 'kernel _ZN6shapes5stackIiLi24EEEvPT_i';

// The command that starts as the runtime does, picks `plain`, and takes these steps.
export const doing = (...steps) => [program, 'open libcuda.so.1 0', 'register', plain, ...steps];

export const environment = (words = '', variables = {}) =>
  standIn(words, { XDG_CACHE_HOME: scratch(), ...variables }).env;

export const oneLine = (text) => text.replaceAll(/\s+/g, ' ');

// `said` is the report on one line. `launches` are those of the recording for sm_90.
export function watch(command, { flags = [], words, variables, ...options } = {}) {
  const file = join(scratch(), 'launches.json');
  const env = environment(words, variables);
  const result = run(['run', '--save', file, ...flags, '--', ...command], { env, ...options });
  const saved = JSON.parse(readFileSync(file, 'utf8'));
  const launches = saved.kernels.filter((kernel) => kernel.arch === 'sm_90');
  return { ...result, said: oneLine(result.stderr), file, saved, launches };
}

// A PTX kernel for the stand-in, which takes its registers from .maxnreg.
export const ptx = (registers, name = 'made') =>
  `.version 7.0\n.target sm_75\n.address_size 64\n.visible .entry ${name}() .maxnreg ${registers} { ret; }\n`;
