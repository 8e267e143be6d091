// A DSH plugin that waits for the host to start, calls the default export of `module`, and exits.

import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'

export const name = 'advisor-bench'

export function apply(ctx, { module, argument, plugin }) {
  const runSuite = async () => {
    await sleep(1500)
    await ctx.get('loader').await()
    await (await import(module)).default(await import(pathToFileURL(plugin)), argument)
  }
  runSuite().then(
    () => process.exit(0),
    error => {
      console.error(error)
      process.exit(1)
    },
  )
}
