// The setup command from a fresh home to a restore, on the real DSH. The tests run in order, on one home.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { after, test } from 'node:test'
import { ROOT_DIRECTORY } from '../../scripts/lib/run.js'
import { createScriptedRows } from '../../scripts/lib/temp-home.js'
import { assertContains, assertNotContains } from '../support/assertions.js'
import { Cli, readDirectoryFiles } from '../support/cli.js'
import { callBash, callTool } from '../support/conversation.js'
import { Host } from '../support/host.js'

const host = new Host({ profile: 'web', prefix: 'advisor 顾问 ' })
const { home, patchFile } = host.tempHome
const cli = new Cli(host.tempHome)
const readProfileFiles = () => readDirectoryFiles(path.dirname(patchFile))
const getFixturePath = name => path.join(ROOT_DIRECTORY, 'tests', 'fixtures', `${name}.yml`)
const USER_PATCH =
  "\ufeff# 我的设置\r\n- id: tool-bash # keep\r\n  disabled: !!js process.platform === 'none'\r\n# the end"
after(() => host.remove())
let conversation

test('a dry run and a declined confirmation write nothing', () => {
  assertContains(cli.run('install', '--dry-run'), 'Copy the plugin', 'nothing was written')
  assert.equal(cli.tryRun(['install'], { input: 'n\n' }).status, 1)
  assert.equal(cli.tryRun(['doctor']).status, 1)
  assert.deepEqual(fs.existsSync(home) ? fs.readdirSync(home) : [], [])
})

test('the installation passes doctor after the download directory is deleted', () => {
  assertContains(cli.tryRun(['install'], { input: 'y\n' }).output, 'Installed in the profile web')
  fs.rmSync(cli.directory, { recursive: true })
  cli.extractPackage()
  assert.deepEqual(cli.listDoctorFindings(), ['route: WARN'])
  assertContains(cli.run('install'), 'Nothing to do')
})

test('setting the route preserves the existing bytes of the patch file', () => {
  fs.writeFileSync(patchFile, USER_PATCH)
  fs.writeFileSync(
    path.join(home, 'cordis.patch.yml'),
    JSON.stringify(createScriptedRows({ url: 'http://127.0.0.1:1' })),
  )
  cli.run('install', '--provider', 'scripted', '--model', 'small')
  const row = '- id: advisor\r\n  config:\r\n    provider: scripted\r\n    model: small'
  assert.equal(fs.readFileSync(patchFile, 'utf8'), `${USER_PATCH}\r\n${row}`)
  assert.deepEqual(cli.listDoctorFindings(), [])
})

test('import reads the settings of all three legacy plugins, from a given file or the default location', () => {
  const initialFiles = readProfileFiles()
  assertContains(cli.run('import', getFixturePath('advisor-mode'), '--dry-run'), 'Set model to "advisor" (now "small")')
  assert.deepEqual(readProfileFiles(), initialFiles)
  assertContains(cli.run('import', getFixturePath('advisor-mode')), 'Not carried over: dsh-advisor-mode timeoutMs')
  assertContains(cli.run('import', getFixturePath('advisor-flow')), 'Set mode to "hard"')
  fs.copyFileSync(getFixturePath('advisor-plugin'), path.join(home, 'settings.yaml.imported'))
  assertContains(cli.run('import'), 'Found dsh-advisor-plugin', 'cardTheme')
  assertContains(
    fs.readFileSync(patchFile, 'utf8'),
    ...USER_PATCH.split('\r\n'),
    'maxTokens: 4000',
    'threshold: 4',
    'model: spare',
  )
  assert.deepEqual(cli.listDoctorFindings(), [])
})

test('a session uses the imported settings', async () => {
  await host.start()
  conversation = await host.createConversation(undefined, { preset: 'advisor' })
  assertContains((await conversation.runTurn('Go.', [callTool('advisor', {})]))[0], 'ADVISOR_REVIEW (scripted/spare)')
  assertContains(conversation.advisorRequests[0].text, '请用中文')
  await host.callRpc('settings/update', { ns: 'agent-preset-registry', patch: { selectedDefault: 'advisor' } })
  await host.kill()
})

/** Starts the host and returns whether the existing session and a new session have the advisor's tool. */
async function probeAdvisorAfterResume() {
  await host.start()
  await host.callRpc('commands/execute', { agentId: conversation.id, line: '/goal', submittedAttachments: [] })
  assertContains((await conversation.runTurn('Still there?', [callBash('echo yes')]))[0], 'yes')
  const newConversation = await host.createConversation()
  await newConversation.runTurn('Hello.')
  await host.kill()
  return [conversation.workerRequests.at(-1).tools, newConversation.workerRequests[0].tools].map(tools =>
    tools.includes('consult_advisor'),
  )
}

test('after uninstall, the existing session resumes and new sessions start', async () => {
  assertContains(cli.run('uninstall'), 'The plugin is removed.')
  assertNotContains(readProfileFiles()['package.json'], 'dsh-advisor-rs')
  assert.deepEqual(await probeAdvisorAfterResume(), [false, false])
})

test('reinstalling re-enables the advisor in the existing session', async () => {
  assertContains(cli.run('install'), 'pick Advisor Mode')
  assert.deepEqual(await probeAdvisorAfterResume(), [true, true])
})

test('restore reverts the last change and is idempotent', async () => {
  assertContains(cli.run('restore'), 'Restored.')
  const restoredFiles = readProfileFiles()
  assertContains(restoredFiles['cordis.patch.yml'], 'advisor-former-preset')
  assertContains(cli.run('restore'), 'Nothing to do')
  assert.deepEqual(readProfileFiles(), restoredFiles)
  assert.deepEqual(await probeAdvisorAfterResume(), [false, false])
})
