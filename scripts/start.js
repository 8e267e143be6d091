// The demo: installs the packed plugin into a temporary home of the real DSH, and runs a task.
//   npm start                      with a scripted provider
//   npm start -- --live "task"     with DeepSeek
//   npm start -- --web             in the browser; with --live too

import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { parseArgs } from 'node:util'
import { handleDemoRequest, TASK } from './demo/play.js'
import { startProvider } from './lib/provider.js'
import { ROOT_DIRECTORY } from './lib/run.js'
import { installPackages } from './lib/setup.js'
import { createScriptedRows, packPlugin, TempHome } from './lib/temp-home.js'

const options = { live: { type: 'boolean' }, web: { type: 'boolean' }, 'no-open': { type: 'boolean' } }
const { values, positionals } = parseArgs({ options, allowPositionals: true })
if (values.live ? !process.env.DEEPSEEK_API_KEY : positionals.length > 0) {
  console.error('A task of your own needs --live, and --live needs your DeepSeek API key in DEEPSEEK_API_KEY.')
  process.exit(2)
}

installPackages()
const tempHome = new TempHome(values.web ? 'web' : 'headless')
const provider = values.live ? undefined : await startProvider(handleDemoRequest)
try {
  tempHome.runPluginCommand('add', packPlugin(tempHome.directory))
  tempHome.configure(
    provider ? { provider: 'scripted', model: 'advisor' } : { provider: 'deepseek-official', model: 'deepseek-v4-pro' },
  )
  const projectDirectory = values.web ? tempHome.webWorkspace : tempHome.workspace
  fs.cpSync(path.join(ROOT_DIRECTORY, 'scripts', 'demo', 'project'), projectDirectory, { recursive: true })
  console.log(
    provider
      ? 'DSH and the plugin are real. Both models are a scripted provider on loopback, so the advice is fixed text.'
      : 'deepseek-flash does the work and deepseek-v4-pro advises. This is billed to your key.',
  )
  console.log(`The work happens in ${projectDirectory}, which is deleted afterwards.`)
  if (values.web) console.log(`Pick Advisor Mode and send: ${TASK}\nCtrl+C ends the demo.`)

  const outputRow = tempHome.createPluginRow('scripts/demo/output.js')
  const args = values.web
    ? ['--port', '0', ...(values['no-open'] ? ['--no-open'] : [])]
    : [positionals.join(' ') || TASK]
  // The scripted commands are trusted and need no sandbox. A real model runs in the host's sandbox.
  const env = provider && { DSH_PERMISSION_MODE: 'danger-full-access' }
  const host = tempHome.start(
    [...(provider ? createScriptedRows(provider) : [{ id: 'deepseek-auth', disabled: false }]), outputRow],
    args,
    {
      stdio: ['ignore', 'inherit', 'inherit'],
      env,
    },
  )
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => host.kill())
  process.exitCode = (await once(host, 'exit'))[0] ?? 0
} finally {
  provider?.stop()
  await tempHome.remove()
}
