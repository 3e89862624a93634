import { saved } from './logs.js';

// A saved build of cubins for sm_80, whose SM has 65,536 registers and 64 warps. `spills` is stores, loads and stack.
export const buildOf = (...kernels) => saved(JSON.stringify({
  format_version: 1,
  kernels: kernels.map(({ spills = 0, ...kernel }) => ({
    arch: 'sm_80', registers: 32, static_shared: 0, barriers: 1, stack: spills, spill_stores: spills, spill_loads: spills, callee_spills: 0,
    origins: [{ kind: 'cubin', file: 'app' }], ...kernel,
  })),
}));

// The mangled name of `void name<numbers...>(float*)`.
export const instance = (name, ...numbers) => `_Z${name.length}${name}I${numbers.map((number) => `Li${number}E`).join('')}EvPf`;

// The members that give a kernel a recorded launch.
export const recorded = (block, dynamic = 0) => ({ block, grid: 1, dynamic_shared: dynamic, launch_origin: { kind: 'recording' } });
