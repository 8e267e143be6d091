// Loads the WebAssembly modules. No other module does.

import { readFile } from 'node:fs/promises'

type GlueFactory<Exports> = () => Exports & { initSync(options: { module: WebAssembly.Module }): void }

/** Compiles `fileName` off the main thread. Returns a factory of instances, each with separate memory. */
export async function compileWasm<Exports>(fileName: string, createGlue: GlueFactory<Exports>): Promise<() => Exports> {
  const module = await WebAssembly.compile(await readFile(new URL(fileName, import.meta.url)))
  return () => {
    const exports = createGlue()
    exports.initSync({ module })
    return exports
  }
}
