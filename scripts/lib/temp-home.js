// A temporary home and workspace for the real DSH, with every row that accesses the network disabled.

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { prependToPath, ROOT_DIRECTORY, runNpm, runProgram } from './run.js'
import { installDsh } from './setup.js'

const NETWORK_ROW_IDS = `otel session-telemetry-otel session-title-llm session-log-deepseek plugin-package-inventory-deepseek
  deepseek-account llm-deepseek-account web-search-deepseek web-deepseek-api deepseek-auth cli-account upstream-skills
  ui-account-notifications mcp-account ui-connector-account deepseek-chat-import plugin-recommendations
  client-ui-plugin-recommendations creation-recommendations client-ui-creation-recommendations
  deepseek-account-notifications`
const WEB_NETWORK_ROW_IDS =
  'desktop-product-telemetry product-analytics account-controller ui-settings-account office-to-pdf'
const disableRows = ids => ids.split(/\s+/).map(id => ({ id, disabled: true }))

/**
 * The Python package's web profile cannot resolve its directory picker module. This hook resolves it to a nested copy.
 */
const PICKER_RESOLVE_HOOK = `void (globalThis.pickerResolveHook ??= process.getBuiltinModule('node:module').registerHooks({
  resolve(name, context, next) {
    const isPickerImport = name.endsWith('/dsh-host-directory-picker') && context.parentURL?.includes('/dsh-api-workspace-controller/')
    const siblingUrl = isPickerImport && context.parentURL.split('dsh-web-app/node_modules/')[0] + 'dsh-host-directory-picker-browse/lib/index.js'
    return next(name, siblingUrl ? { ...context, parentURL: siblingUrl } : context)
  },
}))`

/** Packs the package as it would be published, and returns the path of the tgz. */
export function packPlugin(directory) {
  const name = runNpm(['pack', '--silent', '--pack-destination', directory], { stdio: 'pipe', encoding: 'utf8' })
  return path.join(directory, name.trim())
}

/** Returns the rows that register `provider` as the provider `scripted`, with `worker` as the working model. */
export function createScriptedRows(provider, extraProviders = {}) {
  const createModel = (id, contextWindow) => ({ id, name: id, contextWindow, maxTokens: 8192, input: ['text'] })
  const models = [
    createModel('worker', 100_000_000),
    createModel('advisor', 200_000),
    createModel('spare', 200_000),
    createModel('small', 32_000),
  ]
  const scripted = { api: 'openai-completions', baseURL: `${provider.url}/v1`, apiKeyEnv: 'SCRIPTED_KEY', models }
  return [
    { id: 'llm-pi-ai', config: { providers: { scripted, ...extraProviders } } },
    { id: 'agent-default-model', config: { provider: 'scripted', model: 'worker' } },
    { id: 'llm-deepseek', disabled: true },
  ]
}

/**
 * Returns the rows that select code mode or direct tool calls in a profile without presets.
 * Up to DSH 0.2.1, `DSH_TOOLS_MODE` selects the mode instead.
 */
export const createToolModeRows = isCodeMode => [
  { id: 'tool-registry-native', disabled: isCodeMode },
  { id: 'tool-registry-ptc', disabled: !isCodeMode },
]

export class TempHome {
  #children = new Set()
  #patchCount = 0

  constructor(profile, prefix = 'advisor-') {
    this.profile = profile
    this.directory = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), prefix)))
    this.home = path.join(this.directory, 'home')
    this.workspace = path.join(this.directory, 'workspace')
    // The web UI opens this workspace by default.
    this.webWorkspace = path.join(this.directory, 'deepseek-harness', 'default-workspace')
    this.patchFile = path.join(this.home, 'profiles', profile, 'cordis.patch.yml')
    this.pluginEntryPath = path.join(path.dirname(this.patchFile), 'node_modules', 'dsh-advisor-rs', 'dist', 'index.js')
    this.dsh = installDsh()
    const hostEnv = { DSH_HOME: this.home, DSH_TELEMETRY_DISABLED: '1', SCRIPTED_KEY: 'none', LC_ALL: 'C.UTF-8' }
    // With a shared store, pnpm's hard links would touch a running host's files, which the host treats as a rebuild.
    const storeEnv = { pnpm_config_store_dir: path.join(this.directory, 'store') }
    this.env = prependToPath([path.join(ROOT_DIRECTORY, 'node_modules', '.bin')], {
      ...process.env,
      ...hostEnv,
      ...storeEnv,
    })
    fs.mkdirSync(this.workspace)
  }

  runPluginCommand(...args) {
    runProgram(this.dsh, ['plugin', '--profile', this.profile, ...args], { env: this.env, stdio: 'pipe' })
  }

  /** Writes `config` as the advisor's settings, followed by `rows`, to the profile's patch file. */
  configure(config, rows = []) {
    fs.writeFileSync(this.patchFile, JSON.stringify([{ id: 'advisor', config }, ...rows]))
  }

  /**
   * Returns the row that loads the single-file plugin `source`.
   * The file is copied, because the host would otherwise treat it as a second copy of this package.
   */
  createPluginRow(source, config) {
    const id = path.basename(source, '.js')
    const name = path.join(this.directory, `${id}.mjs`)
    fs.copyFileSync(path.join(ROOT_DIRECTORY, source), name)
    return { insert: [{ id, name, config }] }
  }

  start(rows, args, options = {}) {
    const pickerRow = {
      id: 'workspace-controller',
      config: { documentsDirectory: this.directory },
      disabled: 'PICKER_RESOLVE_HOOK',
    }
    const webRows = [
      ...disableRows(WEB_NETWORK_ROW_IDS),
      pickerRow,
      { id: 'ui-plugin-manager', config: { registryProbeEnabled: false } },
    ]
    const allRows = [...disableRows(NETWORK_ROW_IDS), ...(this.profile === 'web' ? webRows : []), ...rows]
    const overlayPath = path.join(this.directory, `patch-${++this.#patchCount}.yml`)
    fs.writeFileSync(
      overlayPath,
      JSON.stringify(allRows).replace('"PICKER_RESOLVE_HOOK"', `!!js ${JSON.stringify(PICKER_RESOLVE_HOOK)}`),
    )
    const child = spawn(this.dsh, ['--profile', this.profile, '--patch', overlayPath, ...args], {
      cwd: this.workspace,
      ...options,
      env: { ...this.env, ...options.env },
    })
    this.#children.add(child)
    child.on('exit', () => this.#children.delete(child))
    return child
  }

  async remove() {
    await Promise.all([...this.#children].map(child => child.kill('SIGKILL') && once(child, 'exit')))
    fs.rmSync(this.directory, { recursive: true, force: true, maxRetries: 5 })
  }
}
