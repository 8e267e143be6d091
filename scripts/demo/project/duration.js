const SECONDS = { s: 1, m: 60 }

/** "1m30s" is 90. */
export function toSeconds(text) {
  const [, amount, unit] = /(\d+)([a-z])/.exec(text)
  return Number(amount) * SECONDS[unit]
}
