// Traces in the form that PyTorch's profiler writes, for tests and benchmarks.

const h200 = { id: 0, name: 'NVIDIA H200', computeMajor: 9, computeMinor: 0, warpSize: 32, numSms: 132 };

export const kernelEvent = ({ name, dur = 1, registers = 32, shared = 0, grid = 1, block = 128 }) => ({
  ph: 'X',
  cat: 'kernel',
  name,
  pid: 0,
  tid: 7,
  ts: 7361354342866.903,
  dur,
  args: { device: 0, stream: 7, 'registers per thread': registers, 'shared memory': shared, grid: [grid, 1, 1], block: [block, 1, 1] },
});

// The text before the first event, and `traceEnd` that after the last.
export const traceStart = (gpu = {}) => `{"schemaVersion": 1, "deviceProperties": [${JSON.stringify({ ...h200, ...gpu })}], "traceEvents": [\n`;
export const traceEnd = '\n], "traceName": "trace.json"}\n';

export const pytorchTrace = (launches, gpu) =>
  traceStart(gpu) + launches.map((launch) => JSON.stringify(kernelEvent(launch))).join(',\n') + traceEnd;
