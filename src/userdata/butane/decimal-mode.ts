const [READ, WRITE, EXECUTE] = [4, 2, 1];
const [SETUID, SETGID, STICKY] = [0o4000, 0o2000, 0o1000];

/** Whether a mode such as 755 was probably meant as 0755. */
export function looksDecimal(mode: number, directory: boolean): boolean {
  const digits = String(mode);
  return /^[0-7]{1,4}$/.test(digits) && !isTypical(mode, directory) && isTypical(Number.parseInt(digits, 8), directory);
}

function isTypical(mode: number, directory: boolean): boolean {
  if (mode === 0) return true;
  let earlier = 0;
  for (const rights of [mode & 7, (mode >> 3) & 7, (mode >> 6) & 7]) {
    const loses = (rights & earlier) !== earlier;
    const blind = rights !== 0 && !(rights & READ);
    const lateExecute = rights & EXECUTE && earlier & READ && !(earlier & EXECUTE);
    if (loses || blind || lateExecute) return false;
    earlier = rights;
  }
  if (!(earlier & READ)) return false;
  const has = (bits: number) => (mode & bits) !== 0;
  if (directory) return has(0o111) && !has(SETUID) && (!has(SETGID | STICKY) || has(0o222));
  return !has(STICKY) && (!has(SETUID | SETGID) || (has(0o111) && !has(WRITE)));
}
