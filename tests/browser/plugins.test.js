// The host's Plugins page: installing, upgrading, disabling and removing the plugin while DSH runs.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { ROOT_DIRECTORY, runProgram, tryRunProgram } from '../../scripts/lib/run.js'
import { packPlugin } from '../../scripts/lib/temp-home.js'
import { assertContains } from '../support/assertions.js'
import { useBrowser } from '../support/browser.js'
import {
  callBash,
  callConsult,
  callTool,
  callWrite,
  formatVerdict,
  replyInSequence,
  waitUntil,
} from '../support/conversation.js'
import { Host, ROUTE } from '../support/host.js'

const openPage = useBrowser()
const PACKAGE_NAME = 'dsh-advisor-rs'
const FIRST_RELEASE_COMMIT = '0fadde3'

function createHost(t) {
  const host = new Host({ profile: 'web' })
  t.after(() => host.remove())
  return host
}

const readPatchFile = host => fs.readFileSync(host.tempHome.patchFile, 'utf8')
const waitForFallbackPreset = host => waitUntil(() => readPatchFile(host).includes('advisor-former-preset'))

async function callPluginManager(host, ...args) {
  const result = await host.callDriver('callPluginManager', ...args)
  assert.equal(result.error, undefined)
  return result
}

/** Runs a turn in `conversation` and in a new session, and returns whether each has the advisor's tool. */
async function probeAdvisor(host, conversation) {
  await host.callRpc('commands/execute', { agentId: conversation.id, line: '/goal', submittedAttachments: [] })
  assertContains((await conversation.runTurn('Still there?', [callBash('echo yes')]))[0], 'yes')
  const newConversation = await host.createConversation()
  await newConversation.runTurn('Hello.')
  return [conversation, newConversation].map(({ workerRequests }) =>
    workerRequests.at(-1).tools.includes('consult_advisor'),
  )
}

test('the tarball installs from the Plugins page, and sessions still run after it is disabled there', async t => {
  const host = await createHost(t).start()
  const ui = await openPage(t, host, { isInstalled: false })
  await ui.getButton('Plugins').click()
  await ui.page.getByRole('button', { name: /^Add plugin/i }).click()
  await ui.page.getByRole('dialog').getByRole('textbox').first().fill(packPlugin(host.tempHome.directory))
  await ui.page.getByRole('dialog').getByRole('button', { name: 'Install', exact: true }).click()
  await ui.page
    .getByRole('dialog')
    .getByRole('button', { name: /^Enable/ })
    .click()
  // From DSH version 0.4, enabling a plugin opens its page.
  await ui.getButton('View Advisor').or(ui.getSettingRow('advisor')).waitFor()
  if (await ui.getButton('View Advisor').isVisible()) await ui.getButton('View Advisor').click()
  await ui.getSettingRow('advisor').waitFor()
  assert.doesNotMatch(readPatchFile(host), /former/)
  await ui.selectMenuItem(ui.getSettingRow('advisor').getByRole('button'), /^advisor/)
  await waitForFallbackPreset(host)

  const conversation = await host.createConversation(undefined, { preset: 'advisor' })
  assertContains((await conversation.runTurn('Go.', [callConsult()]))[0], 'Verdict: proceed')
  // From DSH 0.2.3, the default edit tool is `apply_patch`.
  const input = '*** Begin Patch\n*** Add File: a.js\n+let patched\n*** End Patch'
  const hasPatchTool = conversation.workerRequests[0].tools.includes('apply_patch')
  await conversation.runTurn('Add a.js.', [
    hasPatchTool ? callTool('apply_patch', { input }) : callWrite('a.js', 'let patched'),
  ])
  assertContains(conversation.advisorRequests[1].text, '§ New a.js', 'let patched')
  await host.callRpc('settings/update', { ns: 'agent-preset-registry', patch: { selectedDefault: 'advisor' } })
  await host.restart()
  await ui.page.goto(host.url)
  await ui.getButton('Plugins').click()
  // From DSH version 0.4, the switch is on the plugin's own page.
  const toggle = ui.page.getByRole('switch', { name: /Advisor/ })
  await toggle.or(ui.getButton('Advisor')).first().waitFor()
  if (!(await toggle.isVisible())) await ui.getButton('Advisor').click()
  await toggle.first().click()
  await waitUntil(async () =>
    (await host.callRpc('agentPresets/list')).presets.some(({ name }) => name?.includes('was Advisor')),
  )
  assert.deepEqual(await probeAdvisor(host, conversation), [false, false])
})

test('an Advisor Mode session survives disabling and removing the plugin, and regains the advisor when it is re-enabled', async t => {
  const host = await createHost(t).install().start()
  const conversation = await host.createConversation(undefined, { preset: 'advisor' })
  await conversation.runTurn('Hello.')
  await waitForFallbackPreset(host)
  await host.callRpc('settings/update', { ns: 'agent-preset-registry', patch: { selectedDefault: 'advisor' } })
  await callPluginManager(host, 'setBundleEnabled', PACKAGE_NAME, false)
  assert.deepEqual(await probeAdvisor(host, conversation), [false, false])
  await callPluginManager(host, 'setBundleEnabled', PACKAGE_NAME, true)
  assert.deepEqual(await probeAdvisor(host, conversation), [true, true])
  await host.kill()
  host.tempHome.runPluginCommand('remove', PACKAGE_NAME)
  assert.deepEqual(await probeAdvisor(await host.start(), conversation), [false, false])
  assert.equal(readPatchFile(host).match(/id: advisor-former-preset/g).length, 1)
})

test('sessions survive disabling the plugin even if the row `advisor` was disabled from the start', async t => {
  const host = createHost(t).install()
  fs.writeFileSync(host.tempHome.patchFile, '- {id: advisor, disabled: true}\n')
  const conversation = await (await host.start()).createConversation(undefined, { preset: 'advisor' })
  await conversation.runTurn('Hello.')
  await waitForFallbackPreset(host)
  await host.callRpc('settings/update', { ns: 'agent-preset-registry', patch: { selectedDefault: 'advisor' } })
  await callPluginManager(host, 'setBundleEnabled', PACKAGE_NAME, false)
  await host.restart()
  assert.deepEqual(await probeAdvisor(host, conversation), [false, false])
})

const skip = tryRunProgram('git', ['-C', ROOT_DIRECTORY, 'rev-parse', '--verify', `${FIRST_RELEASE_COMMIT}^{commit}`])
  ? false
  : 'this clone does not contain the first release commit'

test('data stored by the first release loads completely after an upgrade through the host', { skip }, async t => {
  const host = await createHost(t).start()
  const cloneDirectory = path.join(host.tempHome.directory, 'old')
  runProgram('git', ['clone', '--quiet', ROOT_DIRECTORY, cloneDirectory])
  runProgram('git', ['-C', cloneDirectory, 'checkout', '--quiet', '-b', 'first', FIRST_RELEASE_COMMIT])
  const { error } = await host.callDriver('callPluginManager', 'installBundle', `git+file://${cloneDirectory}#first`)
  if (error?.code === 'incompatible-version') return t.skip('this DSH rejects the first release')
  assert.equal(error, undefined)
  await host.configure({ ...ROUTE, budget: { maxPerSession: 50 } })
  const conversation = host.expectConversation(
    replyInSequence(
      formatVerdict('revise', '§1 lacks a **header**.'),
      formatVerdict('proceed', 'Risks:\n- Empty files'),
      formatVerdict('stop', 'Ask first.'),
    ),
  )
  const ui = await openPage(t, host)
  conversation.steps = [callWrite('a.js'), 'Done.', callWrite('b.js')]
  await ui.selectAdvisorMode()
  await ui.sendMessage('Go.')
  await ui.getComponent('turn').waitFor()
  await ui.sendMessage('/advisor-manual Is it safe?')
  await ui.getComponent('verdict').getByText('Ask first.').waitFor()

  await callPluginManager(host, 'removeBundle', PACKAGE_NAME)
  const { application } = await callPluginManager(host, 'installBundle', packPlugin(host.tempHome.directory))
  t.diagnostic(`upgrade result: ${application}`)
  if (application !== 'applied') await host.restart()
  await waitForFallbackPreset(host)
  await ui.page.goto(host.url)
  await ui.page.getByText('Go.').first().click()
  await ui.getComponent('turn').getByText('Empty files').waitFor()
  const cards = ui.getComponent('verdict')
  await cards.getByRole('button', { name: 'Turn 1 · Step 1 (write a.js)' }).waitFor()
  assertContains((await cards.allInnerTexts()).join(), 'lacks a header', 'Manual review', 'Ask first.')
  await ui.getComponent('chip').click()
  assertContains(await ui.getComponent('panel').innerText(), '47 reviews left', '12000 tokens')
  await ui.page.keyboard.press('Escape')
  await ui.sendMessage('Next.')
  await waitUntil(() => conversation.workerRequests.at(-1).text.includes('Ask first.'))
})
