const GO_ARCHITECTURES: Record<string, string> = { x64: "amd64", ia32: "386" };

/** This system as Terraform names it, such as `linux_amd64`. */
export const platformName = `${process.platform === "win32" ? "windows" : process.platform}_${GO_ARCHITECTURES[process.arch] ?? process.arch}`;
