import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';

import { answer, executable, lacks, root } from '../end_to_end/support/warpfit.js';

const skip = lacks('python3') || (answer(['gpus']).attached.length === 0 && 'no GPU is attached');

test('on a real GPU, run explains each failure and sees what the profilers see', { skip }, () => {
  const env = { ...process.env, TEST_WARPFIT: executable };
  const options = { cwd: join(root, 'tests/gpu/run'), env, encoding: 'utf8' };
  const { status, stderr } = spawnSync('python3', ['-B', '-m', 'unittest'], options);
  assert.equal(status, 0, stderr);
});
