// The chip, the panel and the cards, in Chromium on the real DSH.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'
import { assertContains } from '../support/assertions.js'
import { useSession } from '../support/browser.js'
import {
  callBash,
  callConsult,
  callWrite,
  formatVerdict,
  neverResolve,
  replyInSequence,
  waitUntil,
} from '../support/conversation.js'
import { ON_DEMAND_SETTINGS, ROUTE } from '../support/host.js'

const startSession = useSession()

for (const lang of ['en', 'zh']) {
  test(`${lang}: a fresh install renders a consultation, a patrol and a rejected completion, before and after a reload`, async t => {
    const { host, ui } = await startSession(t, undefined, { lang })
    const { labels } = ui
    await ui.waitForChipState('off')
    await ui.selectAdvisorMode()
    await ui.waitForChipState('unset')
    await ui.getComponent('chip').click()
    await ui.selectMenuItem(ui.getButton(labels.model), /^advisor/)
    await ui.waitForChipState('ready')
    await ui.page.keyboard.press('Escape')
    await host.callRpc('settings/update', { ns: 'advisor', patch: { patrolEverySteps: 3, patrolMinSeconds: 0 } })

    const patrolVerdict = formatVerdict('revise', 'The header row is imported as data.')
    const conversation = host.expectConversation(
      replyInSequence(
        formatVerdict('proceed', 'Streaming suits it.'),
        patrolVerdict,
        formatVerdict('revise', 'No test ran.\nRisks:\n- Empty files'),
        formatVerdict('proceed'),
      ),
    )
    const replyAfterPatrol = () => ui.waitForChipState('revise').then(() => callBash('echo 4'))
    conversation.steps = [
      callConsult(),
      callWrite('package.json', '{ "scripts": { "test": "node --test" } }'),
      callBash('echo 2'),
      callBash('echo 3'),
      replyAfterPatrol,
      'All tests pass.',
      'They did not run.',
    ]
    await ui.sendMessage('Write the importer.')

    for (const phase of ['live', 'reloaded']) {
      await ui.getComponent('turn').getByText(labels['verdict.proceed']).waitFor()
      assertContains(await ui.getComponent('turn').innerText(), labels['gap.tests-never-run'])
      // The turn's steps are collapsed at this point.
      const visibleCards = ui.getComponent('verdict').filter({ visible: true })
      await waitUntil(async () => (await visibleCards.count()) === 2)
      const [first, second] = await visibleCards.allInnerTexts()
      assertContains(first, labels['verdict.revise'], labels['trigger.patrol'], 'The header row', 'scripted/advisor')
      assertContains(second, labels['trigger.completion'], 'No test ran.', labels.risks, 'Empty files')
      await ui.getComponent('chip').click()
      assertContains(
        await ui.getComponent('panel').innerText(),
        labels['trigger.tool'],
        labels['trigger.patrol'],
        '75%',
        '196',
      )
      if (phase === 'live') await ui.page.reload()
    }
    assert.deepEqual(ui.errors, [])
  })
}

test('model output is not rendered as HTML, and an idle page makes no advisor requests', async t => {
  const { host, ui } = await startSession(t, ON_DEMAND_SETTINGS)
  const markup = `<img src="${host.provider.url}/a.png" onerror="document.title='ran'"> ![b](${host.provider.url}/b.png) [c](javascript:void(0)) ![d][e] ![f](/etc/a.png)\n\n[e]: ${host.provider.url}/e.png`
  host.expectConversation(() => formatVerdict('stop', markup)).steps = [callConsult()]
  await ui.selectAdvisorMode()
  await ui.sendMessage('Go.')
  await ui.getComponent('turn').waitFor()
  await ui.getComponent('chip').click()
  await ui
    .getComponent('panel')
    .getByRole('button', { name: /Consultation/ })
    .click()
  for (const component of ['verdict', 'panel']) {
    assertContains(await ui.getComponent(component).innerText(), '<img src=', 'onerror')
    assert.equal(await ui.getComponent(component).locator('img, a[href^="javascript"]').count(), 0)
  }
  await ui.page.keyboard.press('Escape')

  await ui.page.waitForTimeout(1000)
  const initialRequestCount = ui.requests.length
  await ui.page.waitForTimeout(3000)
  assert.deepEqual(
    ui.requests.slice(initialRequestCount).filter(url => url.includes('advisor')),
    [],
  )
  assert.ok(!ui.requests.some(url => url.startsWith(host.provider.url)))
})

test('the panel is keyboard-operable in a narrow viewport, and a failed review is indicated', async t => {
  const { host, ui } = await startSession(t, ROUTE)
  const conversation = host.expectConversation(
    replyInSequence({ status: 401, message: 'bad key' }, neverResolve, formatVerdict('revise', 'Add a test.')),
  )
  conversation.steps = [callWrite('a.js')]
  await ui.selectAdvisorMode()
  await ui.sendMessage('Go.')
  await ui.waitForChipState('problem')
  assertContains(await ui.getComponent('turn').innerText(), 'not reviewed', 'refused the credentials')

  await ui.page.setViewportSize({ width: 380, height: 640 })
  await ui.getComponent('chip').press('Enter')
  const box = await ui.getComponent('panel').boundingBox()
  assert.ok(box.x >= 0 && box.y >= 0 && box.x + box.width <= 380 && box.y + box.height <= 640)
  for (const key of ['Tab', 'Tab', 'Tab', 'Enter']) await ui.page.keyboard.press(key)
  await ui.waitForChipState('reviewing')
  await waitUntil(() => conversation.advisorRequests.length === 2)
  await ui.getButton('Cancel review').press('Enter')
  await conversation.advisorRequests[1].closed
  await ui.waitForChipState('notReviewed')
  await ui.getButton('Review now').press('Enter')
  await ui.getComponent('verdict').getByText('Add a test.').waitFor()
  await ui.getComponent('panel').getByRole('switch').press('Space')
  await ui.waitForChipState('off')
  await ui.page.keyboard.press('Escape')
  assert.equal(await ui.page.locator(':focus').getAttribute('data-advisor'), 'chip')
  assert.deepEqual(ui.errors, [])
})

test("a render error in a plugin component does not break the host's page", async t => {
  const { host, ui } = await startSession(t, ROUTE)
  await ui.page.route('**/advisor/watch', route => {
    const result = { ok: true, value: { type: 'view', view: { running: null, history: { reviews: [] } } } }
    return route.fulfill({ json: { type: 'server-response', rpcId: route.request().postDataJSON().rpcId, result } })
  })
  host.expectConversation().steps = ['The host still answers.']
  await ui.sendMessage('Go.')
  await ui.page.getByText(ui.labels.broken).first().waitFor()
  await ui.page.getByText('The host still answers.').waitFor()
})

test('the bundle is under 80 KB', () => {
  assert.ok(fs.statSync(new URL('../../dist/client.js', import.meta.url)).size < 80_000)
})
