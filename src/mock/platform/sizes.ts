export const GIB = 2 ** 30;

/** Sizes are asked for in units of 10^9 bytes, and allocated in units of 2^30. */
export const allocatedBytes = (gigabytes: number) => Math.ceil((gigabytes * 1e9) / GIB) * GIB;
