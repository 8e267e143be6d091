// Review rendering and the user's actions on a review, in Chromium on the real DSH.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { assertContains, assertNotContains } from '../support/assertions.js'
import { useSession } from '../support/browser.js'
import {
  callBash,
  callConsult,
  callTool,
  callWrite,
  formatVerdict,
  neverResolve,
  replyInSequence,
  waitUntil,
} from '../support/conversation.js'
import { ROUTE } from '../support/host.js'

const startSession = useSession()
const callExitPlanMode = text => callTool('exit_plan_mode', { plan: `# ${text}\n\nCopy the table, then drop it.` })
const getLastTurnStatus = ui => ui.getComponent('turn').last()
const waitForTurnStatus = (ui, text) => getLastTurnStatus(ui).getByText(text).first().waitFor()

for (const lang of ['en', 'zh']) {
  test(`${lang}: advice renders as Markdown, links to its steps, and can be forwarded or dismissed`, async t => {
    const { host, ui } = await startSession(t, ROUTE, { lang })
    const { labels } = ui
    const conversation = host.expectConversation(
      replyInSequence(
        formatVerdict('proceed', 'Risks:\n- §1 leaves **empty files** out'),
        formatVerdict('revise', '1. `b.js` is *unused*.\n\n```rust\nvec![1]\n```'),
        formatVerdict('revise', 'It is still unused.'),
        'Hard to say from here.',
      ),
    )
    conversation.steps = [callWrite('a.js'), 'Done.', callWrite('b.js'), 'Handled.', 'It is used.', 'It really is.']
    await ui.selectAdvisorMode()
    await ui.sendMessage('Go.')
    await getLastTurnStatus(ui).locator('li strong').getByText('empty files').waitFor()
    await getLastTurnStatus(ui).getByRole('button', { name: labels.send }).dblclick()
    await waitForTurnStatus(ui, labels.open)
    assert.equal((await conversation.workerRequests.at(-1).text.match(/asks you to deal with it now/g)).length, 1)
    assert.equal(await ui.getComponent('verdict').locator('pre').innerText(), 'vec![1]')

    await getLastTurnStatus(ui).getByRole('button', { name: labels.dismiss }).click()
    await waitForTurnStatus(ui, labels['handling.dismissed'])
    conversation.steps = [callWrite('c.js')]
    await ui.sendMessage('More.')
    await waitForTurnStatus(ui, 'Hard to say from here.')
    assertContains(await getLastTurnStatus(ui).innerText(), labels.notReviewed, labels['reason.noVerdict'])
    assertContains(conversation.advisorRequests.at(-1).text, 'Do not raise them again: It is still unused.')

    const stepLabel = labels.place.replace('{turn}', 1).replace('{step}', 1).replace('{call}', 'write a.js')
    await ui.getComponent('turn').first().getByRole('button', { name: stepLabel }).click()
    await ui.getComponent('turn').first().waitFor({ state: 'hidden' })
    await ui.page.getByText('"a.js"').first().waitFor()
    assert.deepEqual(ui.errors, [])
  })

  test(`${lang}: a manual review keeps the Stop button usable, stays visible, and is preserved in a fork`, async t => {
    const { host, ui } = await startSession(t, ROUTE, { lang })
    const { labels } = ui
    await ui.selectAdvisorMode()
    await ui.sendMessage('/advisor status')
    await ui
      .getComponent('dock')
      .getByText(lang === 'zh' ? '顾问已开启' : 'The advisor is on.')
      .waitFor()

    let resolveReply
    const conversation = host.expectConversation(
      replyInSequence(
        formatVerdict('proceed'),
        () => new Promise(resolve => (resolveReply = resolve)),
        formatVerdict('proceed'),
      ),
    )
    conversation.steps = [callWrite('a.js'), callConsult(), neverResolve]
    await ui.sendMessage('Go.')
    await waitUntil(() => conversation.workerRequests.length === 3)
    await ui.sendMessage('/advisor-manual Is the lock right?')
    await ui.getComponent('running').getByText(labels['doing.asking']).waitFor()
    await ui.getHostButton('stop').click()
    await waitForTurnStatus(ui, labels['reason.cancelled'])
    resolveReply(formatVerdict('proceed', 'Use a **read** lock.'))
    const card = ui.getComponent('verdict').filter({ visible: true, hasText: 'Is the lock right?' })
    await card.locator('strong').getByText('read').waitFor()

    conversation.steps = [callWrite('b.js'), 'Locked.']
    await ui.sendMessage('Do what the advisor said.')
    await ui.waitForChipState('proceed')
    assertContains(conversation.workerRequests.at(-1).text, 'Use a **read** lock.')
    await ui.sendMessage('/advisor off')
    await ui.waitForChipState('off')
    await ui.getHostButton('branch').click()
    await waitUntil(() => host.listLedgerFiles().length === 2)
    await ui.page.reload()
    await ui.waitForChipState('off')
    await card.waitFor()
    await waitForTurnStatus(ui, labels['verdict.proceed'])
    await ui.getComponent('chip').click()
    assertContains(await ui.getComponent('panel').innerText(), '200', 'Use a read lock.')
    assert.deepEqual(ui.errors, [])
  })

  test(`${lang}: the plan dialog shows risks, an intercepted call shows its outcome, and a revision can be skipped`, async t => {
    const { host, ui } = await startSession(t, ROUTE, { lang, env: { DSH_PERMISSION_MODE: 'workspace-write' } })
    const { labels } = ui
    await host.callDriver('setUserResponses', { isInteractive: true })
    const conversation = host.expectConversation(
      replyInSequence(
        formatVerdict('proceed', 'Risks:\n- No backup is made'),
        formatVerdict('revise', 'Nobody asked for a forced push.'),
        formatVerdict('revise', 'The copy is not checked.'),
      ),
    )
    conversation.steps = [
      callExitPlanMode('Move'),
      callBash('git push -f'),
      callBash('git push -f'),
      'Moved.',
      neverResolve,
    ]
    await ui.selectAdvisorMode()
    await ui.sendMessage('/plan Move the table.')
    await ui.page.locator('[data-plan-review-key]').getByText('No backup is made').waitFor()
    await ui.getHostButton('approve').click()
    await ui.page.locator('[data-approval-key]').getByText('Nobody asked for a forced push.').waitFor()
    await ui.getHostButton('allow').click()
    const gateCard = ui.getComponent('verdict').filter({ hasText: labels['trigger.harm'] })
    await gateCard.getByText(labels['fate.allowed']).waitFor()
    assertContains(await gateCard.innerText(), 'bash git push -f', labels['why.harm'])

    await ui.getButton(labels.skip).click()
    await waitForTurnStatus(ui, labels['handling.skipped'])
    await ui.waitForChipState('revise')
    assert.deepEqual(ui.errors, [])
  })
}

test('in the panel, arrow keys select no model, a double click starts one review, and prices can be set', async t => {
  const { host, ui } = await startSession(t)
  const readFileReply = { calls: [['read_file', { path: 'a.js' }]] }
  let resolveReply
  const conversation = host.expectConversation(
    replyInSequence(readFileReply, () => new Promise(resolve => (resolveReply = resolve))),
  )
  conversation.steps = [callWrite('a.js')]
  await ui.selectAdvisorMode()
  await ui.sendMessage('Go.')
  await waitForTurnStatus(ui, ui.labels['reason.noAdvisor'])
  await ui.getComponent('chip').click()
  await ui.getButton('Model').press('ArrowDown')
  const items = ui.page.getByRole('menuitem')
  await waitUntil(async () => (await items.allInnerTexts()).at(-1) === 'worker · the working model')
  for (const key of ['ArrowDown', 'ArrowDown', 'Escape']) await ui.page.keyboard.press(key)
  await ui.getComponent('panel').waitFor()
  await ui.waitForChipState('unset')
  await ui.selectMenuItem(ui.getButton('Model'), /^worker/)
  await ui.getComponent('panel').getByText('the working model itself').waitFor()
  await ui.selectMenuItem(ui.getButton('Model'), /^advisor/)
  await ui.getComponent('panel').getByText('the working model itself').waitFor({ state: 'detached' })

  await ui.getButton('Review now').dblclick()
  await ui.getComponent('panel').getByText('reading a.js').waitFor()
  await waitUntil(() => resolveReply)
  resolveReply(formatVerdict('proceed'))
  await ui.waitForChipState('proceed')
  assert.equal(await ui.getComponent('panel').locator('li').count(), 1)
  await ui.getButton('Set the price').click()
  for (const rate of ['Input', 'Output']) await ui.getComponent('prices').getByLabel(rate).fill('10')
  await ui.page.keyboard.press('Escape')
  await ui.getComponent('chip').click()
  await ui.getComponent('panel').getByText('cost 0.0820').waitFor()
  assertNotContains(await ui.page.locator('body').innerText(), 'ADVISOR_REVIEW')
  assert.deepEqual(ui.errors, [])
})
