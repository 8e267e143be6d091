// The settings card, in Chromium on the real DSH.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import { beforeEach, test } from 'node:test'
import { isDeepStrictEqual } from 'node:util'
import { assertContains } from '../support/assertions.js'
import { useBrowser } from '../support/browser.js'
import { callConsult, replyInSequence, waitUntil } from '../support/conversation.js'
import { ROUTE, useHost } from '../support/host.js'

const host = useHost(undefined, { profile: 'web' })
const openPage = useBrowser()
beforeEach(() => host.configure({}))

const getStoredSettings = async () => (await host.callRpc('advisor/settings', { lang: 'en' })).value
const waitForSetting = (key, value) => waitUntil(async () => isDeepStrictEqual((await getStoredSettings())[key], value))
const readPatchFile = () => fs.readFileSync(host.tempHome.patchFile, 'utf8')

async function openSettingsCard(t, groups = '', options = {}) {
  const ui = await openPage(t, host, options)
  await ui.openSettings()
  for (const group of groups.split(' ').filter(Boolean)) await ui.openGroup(group)
  return ui
}

async function writePatchFileAndWait(text, key) {
  fs.writeFileSync(host.tempHome.patchFile, text)
  await waitUntil(async () => key in (await getStoredSettings()))
}

async function fillAndBlur(input, text) {
  await input.fill(text)
  await input.blur()
}

const getMenuButton = (ui, path, name) =>
  ui.getSettingRow(path).getByRole('button', { name }).and(ui.page.locator('[aria-haspopup]')).last()

test('the card initially shows four settings, and every setting is reachable', async t => {
  const ui = await openSettingsCard(t)
  const listVisibleSettings = () =>
    ui.page.locator('[data-setting]:visible').evaluateAll(rows => rows.map(row => row.dataset.setting))
  assert.deepEqual(await listVisibleSettings(), ['enabled', 'advisor', 'effort', 'fallbacks'])
  for (const group of ['when', 'privacy', 'budget', 'prompts']) await ui.openGroup(group)
  const fields = JSON.parse(fs.readFileSync(new URL('../../js-shim/generated/fields.json', import.meta.url)))
  const reachablePaths = (await listVisibleSettings()).flatMap(path =>
    path === 'advisor' ? ['provider', 'model'] : path,
  )
  assert.deepEqual(reachablePaths.toSorted(), fields.map(({ path }) => path).toSorted())
})

test('a route and a fallback can be selected and tested, and arrow keys do not change the selection', async t => {
  const conversation = await host.createConversation(replyInSequence({ status: 401 }, 'ok'), { preset: 'advisor' })
  const ui = await openSettingsCard(t)
  await ui.selectMenuItem(getMenuButton(ui, 'advisor'), 'spare')
  await waitForSetting('model', 'spare')
  for (const key of ['ArrowUp', 'ArrowUp', 'ArrowUp', 'Escape']) await ui.page.keyboard.press(key)
  for (const expectedMessage of [/AUTH/, /scripted\/spare answered in \d+ ms/]) {
    await ui.getButton('Test').press('Enter')
    await ui.getComponent('settings').getByText(expectedMessage).waitFor()
    assert.equal(await ui.page.locator(':focus').innerText(), 'Test')
  }
  assertContains((await conversation.runTurn('Go.', [callConsult()]))[0], 'ADVISOR_REVIEW (scripted/spare)')
  await ui.selectMenuItem(getMenuButton(ui, 'fallbacks'), 'small')
  await ui.getSettingRow('fallbacks').getByRole('button', { name: 'Test' }).click()
  await ui
    .getSettingRow('fallbacks')
    .getByText(/scripted\/small answered/)
    .waitFor()
  await waitForSetting('fallbacks', [{ provider: 'scripted', model: 'small' }])
  await ui.getSettingRow('fallbacks').getByRole('button', { name: 'Remove' }).press('Enter')
  await waitForSetting('fallbacks', [])
  assert.equal(await ui.page.locator(':focus').getAttribute('data-setting'), 'fallbacks')
})

for (const lang of ['en', 'zh']) {
  test(`${lang}: every control type saves despite an incomplete row, and YAML comments are preserved`, async t => {
    const comments = ['# top', '# the strong one', '# for now', '# first']
    await writePatchFileAndWait(
      `# top ${lang}\n- id: advisor\n  config:\n    # the strong one\n    mode: Soft # for now\n    guidelines:\n      - One # first\n`,
      'guidelines',
    )
    const ui = await openSettingsCard(t, 'when privacy budget prompts', { lang })
    const { labels } = ui
    await ui.selectMenuItem(getMenuButton(ui, 'prices'), 'small')
    await ui.getSettingRow('patrolEnabled').getByRole('switch').click()
    await ui.selectMenuItem(getMenuButton(ui, 'mode'), labels['choice.hard'])
    await ui.getSettingRow('tools').getByLabel('advisor', { exact: true }).check()
    await fillAndBlur(ui.getSettingRow('guidelines').getByRole('textbox'), 'One\n\nTwo')
    await fillAndBlur(ui.getSettingRow('budget.maxPerTurn').getByRole('textbox'), '7')
    await fillAndBlur(ui.getSettingRow('budget.maxPerSession').getByRole('textbox'), '70')
    await fillAndBlur(ui.getSettingRow('privacy.toolPolicies').getByRole('textbox'), 'mcp.crm')
    await ui.selectMenuItem(getMenuButton(ui, 'privacy.toolPolicies'), /^bash$/)
    await ui.selectMenuItem(getMenuButton(ui, 'privacy.toolPolicies', /^bash$/), labels['choice.exclude'])
    await waitForSetting('privacy', { toolPolicies: { 'mcp.crm': 'summary', bash: 'exclude' } })
    const { patrolEnabled, mode, tools, guidelines, budget, prices } = await getStoredSettings()
    assert.deepEqual(
      [patrolEnabled, mode, tools.length, guidelines, budget, prices],
      [false, 'hard', 3, ['One', 'Two'], { maxPerTurn: 7, maxPerSession: 70 }, undefined],
    )
    assertContains(
      await ui.getComponent('settings').getByRole('alert').innerText(),
      labels.notSaved.split('{')[0],
      'scripted/small',
    )
    assertContains(readPatchFile(), ...comments)
    assert.deepEqual(ui.errors, [])
  })
}

test('a rejected value is displayed as unsaved, and is saved once it becomes valid', async t => {
  await host.configure(ROUTE)
  const ui = await openSettingsCard(t, 'budget')
  const row = ui.getSettingRow('budget.maxCost')
  await fillAndBlur(row.getByRole('textbox'), 'little')
  await row.getByText('Not saved: "little" is not valid').waitFor()
  await fillAndBlur(row.getByRole('textbox'), '2')
  await row.getByText('needs a price').waitFor()
  await ui.selectMenuItem(getMenuButton(ui, 'prices'), /^advisor/)
  await ui.getSettingRow('prices').getByLabel('Input').fill('2')
  await ui.getSettingRow('prices').getByLabel('Output').fill('8.5')
  await ui.page.keyboard.press('Enter')
  await row.getByRole('alert').waitFor({ state: 'detached' })
  const { budget, prices } = await getStoredSettings()
  assert.deepEqual([budget, prices], [{ maxCost: 2 }, { 'scripted/advisor': { input: 2, output: 8.5 } }])
})

test('Escape saves pending input and retains input that is invalid', async t => {
  const ui = await openSettingsCard(t, 'budget prompts')
  await ui.getSettingRow('maxTokens').getByRole('textbox').fill('many')
  await ui.getSettingRow('instructions').getByRole('textbox').fill('Mind the cents.')
  await ui.page.keyboard.press('Escape')
  await ui.getComponent('settings').waitFor({ state: 'detached' })
  await waitForSetting('instructions', 'Mind the cents.')
  await ui.openSettings()
  await ui.getComponent('settings').getByText(ui.labels.someUnsaved).first().waitFor()
  await ui.openGroup('budget')
  assert.equal(await ui.getSettingRow('maxTokens').getByRole('textbox').inputValue(), 'many')
})

test('a slow save does not overwrite the focused textbox', async t => {
  const ui = await openSettingsCard(t, 'prompts')
  const saveBarrier = Promise.withResolvers()
  await ui.page.route('**/advisor/save', route => saveBarrier.promise.then(() => route.continue()), { times: 1 })
  await ui.getSettingRow('enabled').getByRole('switch').click()
  await ui.getSettingRow('outcomeLogging').getByRole('switch').click()
  const textbox = ui.getSettingRow('guidelines').getByRole('textbox')
  await textbox.pressSequentially('One\n')
  saveBarrier.resolve()
  await waitForSetting('outcomeLogging', true)
  await textbox.pressSequentially('Two')
  assert.equal((await getStoredSettings()).guidelines, undefined)
  await textbox.blur()
  await waitForSetting('guidelines', ['One', 'Two'])
})

test('!!js expressions are preserved in the patch file', async t => {
  const config = '    budget: !!js "({maxPerTurn: 3})"\n    guidelines:\n      - !!js process.env.SCRIPTED_KEY\n'
  await writePatchFileAndWait(`- id: advisor\n  config:\n${config}`, 'guidelines')
  const ui = await openSettingsCard(t, 'budget prompts')
  await fillAndBlur(ui.getSettingRow('budget.maxPerSession').getByRole('textbox'), '5')
  await ui.getSettingRow('budget.maxPerSession').getByText('config.budget is computed').waitFor()
  await fillAndBlur(ui.getSettingRow('guidelines').getByRole('textbox'), 'none\nTwo')
  await waitForSetting('guidelines', ['none', 'Two'])
  assertContains(readPatchFile(), `- id: advisor\n  config:\n${config}      - Two\n`)
})

test('a failed save can be retried, and a conflict preserves both values', async t => {
  const ui = await openSettingsCard(t, 'prompts')
  const input = ui.getSettingRow('system').getByRole('textbox')
  await ui.page.route('**/advisor/save', route => route.abort(), { times: 1 })
  await fillAndBlur(input, 'Mine')
  await ui.getSettingRow('system').getByRole('alert').waitFor()
  await host.configure({ system: 'Theirs', mode: 'hard' })
  await ui.getButton('Try again').click()
  await ui.getSettingRow('system').getByText('changed elsewhere to "Theirs"').waitFor()
  assert.deepEqual([await input.inputValue(), (await getStoredSettings()).system], ['Mine', 'Theirs'])
  await ui.getButton('Save mine').click()
  await waitForSetting('system', 'Mine')
  assert.equal((await getStoredSettings()).mode, 'hard')
})

test('an invalid file can be repaired from the card without losing values', async t => {
  const privacy = { extraPattern: ['Heron'] }
  await writePatchFileAndWait(
    JSON.stringify([{ id: 'advisor', config: { ...ROUTE, privacy, mode: 'hrad', gates: 'all', maxTokens: '4 000' } }]),
    'gates',
  )
  const ui = await openSettingsCard(t, 'budget')
  const errors = ui.getComponent('settings').getByRole('alert')
  for (const name of ['Rename to extraPatterns', 'Use hard', 'Remove: gates']) {
    await ui.getButton(name).press('Enter')
    await ui.getButton(name).waitFor({ state: 'detached' })
  }
  await fillAndBlur(ui.getSettingRow('maxTokens').getByRole('textbox'), '4000')
  await errors.waitFor({ state: 'detached' })
  assert.deepEqual(await getStoredSettings(), {
    ...ROUTE,
    privacy: { extraPatterns: ['Heron'] },
    mode: 'hard',
    maxTokens: 4000,
  })
  const conversation = await host.createConversation(undefined, { preset: 'advisor' })
  await conversation.runTurn('This is for Heron.', [callConsult()])
  assertContains(conversation.advisorRequests[0].text, 'This is for [REDACTED')
})

test('a syntax error in the file is reported, and the file is not overwritten', async t => {
  const ui = await openSettingsCard(t)
  const invalidYaml = '- id: advisor\n  config: [\n'
  fs.writeFileSync(host.tempHome.patchFile, invalidYaml)
  await ui.getSettingRow('enabled').getByRole('switch').click()
  await ui.getComponent('settings').getByText('The settings file cannot be read').waitFor()
  assertContains(await ui.getComponent('settings').innerText(), 'cordis.patch.yml', 'Not saved')
  assert.match(await ui.getComponent('settings').innerText(), /\(3:1\)|line 3, column 1/)
  assert.equal(readPatchFile(), invalidYaml)
  fs.writeFileSync(host.tempHome.patchFile, '[]\n')
  await ui.page.evaluate(() => dispatchEvent(new Event('focus')))
  await ui.getButton('Try again').click()
  await waitForSetting('enabled', false)
})

test('a row with a misspelled plugin id is reported', async t => {
  fs.writeFileSync(host.tempHome.patchFile, '- {id: Advisor, config: {privacy: {files: none}}}\n')
  t.after(() => fs.writeFileSync(host.tempHome.patchFile, '[]\n'))
  const ui = await openSettingsCard(t)
  await ui.getComponent('settings').getByText('DSH skips the row with the id "Advisor"').waitFor()
  assert.ok(await ui.getSettingRow('enabled').getByRole('switch').isDisabled())
})

test('settings from a higher configuration layer are read-only', async t => {
  const homePatchFile = `${host.tempHome.home}/cordis.patch.yml`
  fs.writeFileSync(homePatchFile, '- {id: advisor, config: {mode: soft}}')
  t.after(() => fs.rmSync(homePatchFile))
  const ui = await openSettingsCard(t)
  await ui.getComponent('settings').getByText(ui.labels.readOnly).waitFor()
  assert.ok(await ui.getSettingRow('enabled').getByRole('switch').isDisabled())
})
