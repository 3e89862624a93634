// Puts the stand-in of tests/gpu/stand_in_driver.cpp in the place of NVIDIA's driver.
import { existsSync, readdirSync, readFileSync, readlinkSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { executable, scratch } from './warpfit.js';

const folder = join(dirname(executable), 'stand-in');

// For a test's `skip` option.
export const lacksStandIn = !existsSync(join(folder, 'libcuda.so.1')) && 'the stand-in driver is not built';

// Gives {env, file, set(words)}. It serves as the options of run() and of startServer().
export function standIn(words = '', variables = {}) {
  const file = join(scratch(), 'words');
  const set = (text) => {
    writeFileSync(`${file}.new`, text);
    renameSync(`${file}.new`, file);
  };
  set(words);
  return { env: { PATH: process.env.PATH, LD_LIBRARY_PATH: folder, STAND_IN: file, ...variables }, file, set };
}

// The first truthy result of `look`.
export async function eventually(look) {
  for (let attempt = 0; attempt < 6000; attempt++) {
    const result = await look();
    if (result) return result;
    await sleep(20);
  }
  throw new Error(`This never came true: ${look}`);
}

// The process that is stuck in the stand-in.
export const hungProcess = (driver) =>
  eventually(() => existsSync(`${driver.file}.hung`) && Number(readFileSync(`${driver.file}.hung`, 'utf8')));

function statusOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/status`, 'utf8');
  } catch {
    return '';
  }
}

export const isAlive = (pid) => /^State:\s+[^Z]/m.test(statusOf(pid));

// Zombies included.
export const childrenOf = (pid) =>
  readdirSync('/proc').filter((name) => /^\d+$/.test(name) && statusOf(name).includes(`\nPPid:\t${pid}\n`));

// Gives [{number, target, closesOnExec}], without those that close while they are read.
export const descriptorsOf = (pid) =>
  readdirSync(`/proc/${pid}/fd`).flatMap((number) => {
    try {
      const target = readlinkSync(`/proc/${pid}/fd/${number}`);
      const [, flags] = /flags:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/fdinfo/${number}`, 'utf8'));
      return [{ number: Number(number), target, closesOnExec: (parseInt(flags, 8) & 0o2000000) !== 0 }];
    } catch (error) {
      if (error.code === 'ENOENT') return [];
      throw error;
    }
  });
