// A DSH plugin that removes a capability from the host, as a later version might.

export const name = 'test-break-host'
export const inject = ['llm']

export function apply(ctx, { capability }) {
  if (capability === 'llm.resolveModelInfo') {
    ctx.llm.resolveModelInfo = undefined
    return
  }
  // The host accepts a listener for a hook that it never calls.
  ctx.on(
    'internal/listener',
    function (event) {
      if (event === capability && this.fiber.name === 'advisor') return () => {}
    },
    { global: true },
  )
}
