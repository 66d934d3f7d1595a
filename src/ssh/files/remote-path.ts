/** Whether a destination can only mean a directory: it is `~`, or ends in `/`, `.` or `..`. */
export const namesDirectory = (destination: string): boolean => /^~$|(^|\/)\.{0,2}$/.test(destination);
