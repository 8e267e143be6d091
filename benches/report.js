// Timing helpers and the output format of a measurement.

export const computeMedian = values => values.toSorted((a, b) => a - b)[values.length >> 1]
export const computeSum = values => values.reduce((total, value) => total + value, 0)
export const formatNumber = value => Number(value.toPrecision(3)).toLocaleString('en', { maximumFractionDigits: 4 })

export async function measureMs(operation) {
  const startTime = performance.now()
  await operation()
  return performance.now() - startTime
}

/** Calls `measure(runIndex)` `sampleCount` times sequentially, and returns the results. */
export async function collectSamples(sampleCount, measure) {
  const values = []
  for (let runIndex = 0; runIndex < sampleCount; runIndex++) values.push(await measure(runIndex))
  return values
}

export const measureMedianMs = async (sampleCount, operation) =>
  computeMedian(await collectSamples(sampleCount, runIndex => measureMs(() => operation(runIndex))))

/**
 * Prints one measurement. `target` is the maximum of `value`, or of its ratio to `baseline.value` if a baseline is
 * given.
 */
export function reportMetric(label, value, unit, { baseline, target } = {}) {
  const comparedValue = baseline ? value / baseline.value : value
  const columns = [
    `  ${label}`.padEnd(58),
    `${formatNumber(value)} ${unit}`.padStart(12),
    baseline && ` ${formatNumber(comparedValue)}x ${baseline.label} (${formatNumber(baseline.value)} ${unit})`,
    target && ` target ${target}${baseline ? 'x' : ` ${unit}`}: ${comparedValue <= target ? 'met' : 'MISSED'}`,
  ]
  console.log(columns.filter(Boolean).join(' '))
}
