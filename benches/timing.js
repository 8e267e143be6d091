// A DSH plugin that replaces the advisor's row, runs the real plugin, and accumulates the time spent in its hooks.

import { pathToFileURL } from 'node:url'

export const name = 'advisor-timing'
export const inject = ['agents', 'tools', 'llm', 'systemPrompt', 'commands']

export async function apply(ctx, { plugin, settings }) {
  let hookTimeMs = 0
  const wrapWithTimer = listener => {
    const excludeFromTimer = next => async () => {
      hookTimeMs += performance.now()
      const result = await next()
      hookTimeMs -= performance.now()
      return result
    }
    return async (event, next) => {
      hookTimeMs -= performance.now()
      const result = await listener(event, typeof next === 'function' ? excludeFromTimer(next) : next)
      hookTimeMs += performance.now()
      return result
    }
  }
  const isAwaited = event => ['agent/pre-step', 'tools/pre-execute', 'agent/turn-stopping'].includes(event)
  const on = (event, listener) => ctx.on(event, isAwaited(event) ? wrapWithTimer(listener) : listener)
  const { apply: applyPlugin } = await import(pathToFileURL(plugin))
  applyPlugin(ctx.extend({ on }), { get: () => settings })
  ctx.commands.register({
    name: 'hook-time',
    description: 'Milliseconds spent in hooks',
    handler: () => ({ kind: 'success', text: String(hookTimeMs) }),
  })
}
