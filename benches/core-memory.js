// A DSH plugin whose command `/core-memory` returns the size of the core's WebAssembly memory, which never shrinks.

export const name = 'bench-core-memory'

export function apply(ctx) {
  let memory
  WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
    construct(Instance, args) {
      const instance = new Instance(...args)
      if (instance.exports.core_handleEvent) memory = instance.exports.memory
      return instance
    },
  })
  ctx.inject(['commands'], ({ commands }) => {
    commands.register({
      name: 'core-memory',
      description: "Bytes of the core's memory",
      handler: () => ({ kind: 'success', text: String(memory.buffer.byteLength) }),
    })
  })
}
