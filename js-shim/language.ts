/** Returns the language of the terminal or the operating system, as a POSIX locale or a BCP 47 tag. */
export function getSystemLanguage(): string {
  return process.env.LC_ALL || process.env.LANG || Intl.DateTimeFormat().resolvedOptions().locale
}
