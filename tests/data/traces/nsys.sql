-- The tables of `nsys export --type sqlite` that warpfit reads, for two runs of binaries/kernels.cu on a machine
-- with two GPUs. Process 7 sees only the A100, as its device 0.
-- rm nsys.sqlite; sqlite3 nsys.sqlite < nsys.sql
PRAGMA page_size = 512;

CREATE TABLE StringIds (id INTEGER NOT NULL PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO StringIds VALUES
  (1, '_Z7boundedPfi'), (2, 'bounded(float *, int)'), (3, 'bounded'), (4, 'tiles(float *)'), (5, 'tiles');

CREATE TABLE TARGET_INFO_GPU (id INTEGER, name TEXT, smCount INTEGER, computeMajor INTEGER, computeMinor INTEGER);
INSERT INTO TARGET_INFO_GPU VALUES (0, 'Tesla T4', 40, 7, 5), (1, 'NVIDIA A100-SXM4-40GB', 108, 8, 0);

CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId INTEGER, cudaId INTEGER NOT NULL, pid INTEGER NOT NULL);
INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (1, 0, 7), (0, 0, 8);

CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (
  start INTEGER, end INTEGER, deviceId INTEGER, globalPid INTEGER,
  mangledName INTEGER, demangledName INTEGER, shortName INTEGER, launchType INTEGER, registersPerThread INTEGER,
  gridX INTEGER, gridY INTEGER, gridZ INTEGER, blockX INTEGER, blockY INTEGER, blockZ INTEGER,
  staticSharedMemory INTEGER, dynamicSharedMemory INTEGER, clusterX INTEGER, clusterY INTEGER, clusterZ INTEGER);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES
  (1000, 2500, 0, (1 << 48) + (7 << 24), 1, 2, 3, 1, 16, 4, 1, 1, 128, 1, 1, 400, 0, 0, 0, 0),
  (3000, 4000, 0, (1 << 48) + (7 << 24), 1, 2, 3, 1, 16, 4, 1, 1, 128, 1, 1, 400, 0, 0, 0, 0),
  (5000, 12500, 0, (1 << 48) + (8 << 24), NULL, 4, 5, 2, 40, 20, 2, 1, 16, 16, 1, 0, 65536, 0, 0, 0);
