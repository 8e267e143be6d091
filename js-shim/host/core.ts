// Owns the core's WebAssembly instance, and replaces it after a trap.

import createGlue from 'core-glue'
import type { ConfigUpdate, Effect, Event, HostConfig, ValidatedConfig } from '../generated/protocol.ts'
import { compileWasm } from '../wasm.ts'

const instantiate = await compileWasm('./core.wasm', createGlue)

function createInstance() {
  const exports = instantiate()
  return { exports, engine: new exports.Core() }
}

export class Core {
  #instance: ReturnType<typeof createInstance> | undefined
  #hostConfigJson = ''
  readonly #onTrap: (error: unknown) => void

  constructor(onTrap: (error: unknown) => void) {
    this.#onTrap = onTrap
  }

  /** Returns `undefined` if `hostConfig` is unchanged or if the core traps. */
  applyConfig(hostConfig: HostConfig): ConfigUpdate | undefined {
    const json = JSON.stringify(hostConfig)
    if (json === this.#hostConfigJson) return
    this.#hostConfigJson = json
    return this.#catchTrap(() => {
      this.#instance ??= createInstance()
      return this.#instance.engine.applyConfig(JSON.parse(json))
    })
  }

  /** Returns the effects of `event`, an error message if it cannot be deserialized, or `undefined` after a trap. */
  handleEvent(sessionKey: number, event: Event): Effect[] | string | undefined {
    return this.#catchTrap(() => this.#getOrCreateInstance().engine.handleEvent(sessionKey, Date.now(), event))
  }

  validateConfig(config: unknown, lang: string): ValidatedConfig {
    const validatedConfig = this.#catchTrap(() => this.#getOrCreateInstance().exports.validateConfig(config, lang))
    if (!validatedConfig) throw new Error('the settings could not be checked')
    return validatedConfig
  }

  describeMisnamedRow(rows: unknown[], lang: string): string | undefined {
    return this.#catchTrap(() => this.#getOrCreateInstance().exports.describeMisnamedRow(rows, lang))
  }

  #getOrCreateInstance() {
    if (this.#instance) return this.#instance
    const instance = createInstance()
    instance.engine.applyConfig(JSON.parse(this.#hostConfigJson))
    this.#instance = instance
    return instance
  }

  #catchTrap<T>(callCore: () => T): T | undefined {
    try {
      return callCore()
    } catch (error) {
      this.#instance = undefined
      this.#onTrap(error)
    }
  }
}
