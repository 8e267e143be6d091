/** wasm-bindgen's glue for `src/wasm/core.rs`, which the build wraps in a factory, so that instances share no state. */
declare module 'core-glue' {
  type ConfigUpdate = import('./generated/protocol.ts').ConfigUpdate
  type HostConfig = import('./generated/protocol.ts').HostConfig
  type Event = import('./generated/protocol.ts').Event
  type Effect = import('./generated/protocol.ts').Effect
  type ValidatedConfig = import('./generated/protocol.ts').ValidatedConfig

  export interface Exports {
    initSync(options: { module: WebAssembly.Module }): void
    Core: new () => {
      applyConfig(hostConfig: HostConfig): ConfigUpdate
      handleEvent(sessionKey: number, nowMs: number, event: Event): Effect[] | string
    }
    validateConfig(config: unknown, lang: string): ValidatedConfig
    describeMisnamedRow(rows: unknown[], lang: string): string | undefined
  }
  export default function createGlue(): Exports
}

/** The equivalent glue for `src/wasm/setup.rs`. */
declare module 'setup-glue' {
  type CliArguments = import('./generated/protocol.ts').CliArguments
  type SystemRequest = import('./generated/protocol.ts').SystemRequest
  type SystemResponse = import('./generated/protocol.ts').SystemResponse

  export interface Exports {
    initSync(options: { module: WebAssembly.Module }): void
    saveSettings(request: import('./generated/protocol.ts').Saving): import('./generated/protocol.ts').Saved
    addFallbackPresetRow(text: string): string
    runCli(cliArguments: CliArguments, handler: { handleRequest(request: SystemRequest): SystemResponse }): number
  }
  export default function createGlue(): Exports
}

declare module '@deepseek-ai/schemastery' {
  const Schema: new (serializedSchema: unknown) => object
  export default Schema
}

declare module '@deepseek-ai/dsh-typert-protocol' {
  export const TypertRemoteService: new (ctx: unknown, namespace: string) => object
  export function Remote(
    name: string,
  ): (method: undefined, context: { name: string; addInitializer(initializer: () => void): void }) => void
}

declare module '@deepseek-ai/dsh-atomic-write' {
  export function withFileLock<T>(filePath: string, operation: () => Promise<T>): Promise<T>
  export function writeFileAtomic(filePath: string, text: string, options: { mode: number }): Promise<void>
}

declare module '@deepseek-ai/dsh-app-boot' {
  export function loadOptionalPatches(program: string, filePath: string): import('./host/api.ts').Row[] | undefined
}

declare module '*.css' {
  const text: string
  export default text
}
