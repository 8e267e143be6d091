// Automatically triggered reviews, in the host's agent loop.

import assert from 'node:assert/strict'
import { beforeEach, test } from 'node:test'
import { assertContains, assertNotContains } from '../support/assertions.js'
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
import { ROUTE, useHost } from '../support/host.js'

const NO_PATROL_SETTINGS = { ...ROUTE, patrolEnabled: false }
const PATROL_SETTINGS = { ...ROUTE, mode: 'soft', patrolEverySteps: 2, patrolMinSeconds: 0 }
const host = useHost(NO_PATROL_SETTINGS)
beforeEach(() => host.configure(NO_PATROL_SETTINGS))

const failingStep = callBash('echo "AssertionError: 3 is not 4"; exit 1')
const callExitPlanMode = plan => callTool('exit_plan_mode', { plan: `# ${plan}` })

test('a patrol does not block the turn, and its advice is delivered at a step boundary', async () => {
  await host.configure(PATROL_SETTINGS)
  let resolveReply
  const conversation = await host.createConversation(
    replyInSequence(() => new Promise(resolve => (resolveReply = resolve)), formatVerdict('proceed')),
  )
  const replyAfterAdvice = async () => {
    await waitUntil(() => resolveReply)
    resolveReply(formatVerdict('revise'))
    await waitUntil(async () => (await conversation.runCommand('/advisor log')).text.includes('revise'))
    return callBash('echo four')
  }
  await conversation.runTurn('Go.', [
    callBash('echo one'),
    callBash('echo two'),
    callBash('echo three'),
    replyAfterAdvice,
  ])
  assert.equal(conversation.workerRequests.length, 5)
  const [result, notice] = conversation.workerRequests[4].messages.slice(-2)
  assertContains(result.text, 'four')
  assertContains(notice.text, 'on step 2', 'Keep the old column')
})

test('advice that arrives after its turn starts no new turn, and is delivered in the next', async () => {
  await host.configure(PATROL_SETTINGS)
  let resolveReply
  const conversation = await host.createConversation(() => new Promise(resolve => (resolveReply = resolve)))
  await conversation.runTurn('Go.', [callBash('echo one'), callBash('echo two')])
  await waitUntil(() => resolveReply)
  resolveReply(formatVerdict('revise'))
  await waitUntil(async () => (await conversation.runCommand('/advisor log')).text.includes('revise'))
  assert.deepEqual([await conversation.getTurnEndReasons(), conversation.workerRequests.length], [['completed'], 3])
  await conversation.runTurn('Next.')
  assertContains(conversation.workerRequests[3].text, 'Keep the old column')
})

test("the loop gate denies a call and suppresses the host's repeat reminder", async () => {
  await host.configure({ ...NO_PATROL_SETTINGS, mode: 'soft', gates: { loop: { threshold: 2 } } })
  const conversation = await host.createConversation(() => formatVerdict('revise'))
  const results = await conversation.runTurn('Go.', [failingStep, failingStep, failingStep, failingStep])
  assertContains(results[2], 'This call did not run')
  assertContains(results[3], 'AssertionError')
  assert.deepEqual(await conversation.getNotices('repeat-tool-reminder'), [])

  const approvedConversation = await host.createConversation()
  await approvedConversation.runTurn('Go.', [failingStep, failingStep, failingStep])
  assert.equal((await approvedConversation.getNotices('repeat-tool-reminder')).length, 1)
})

test('block-session ends the turn on stop, and the next turn runs', async () => {
  await host.configure({ ...NO_PATROL_SETTINGS, failureMode: 'block-session' })
  const conversation = await host.createConversation(replyInSequence(formatVerdict('stop'), formatVerdict('proceed')))
  await conversation.runTurn('Go.', [failingStep, failingStep, failingStep, failingStep, callBash('echo never')])
  assert.deepEqual([conversation.workerRequests.length, conversation.advisorRequests.length], [4, 1])
  assertContains((await conversation.runTurn('Again.', [callBash('echo fine')]))[0], 'fine')
})

test('the plan gate rejects a plan at most once before the user sees it', async () => {
  const conversation = await host.createConversation(() => formatVerdict('revise'))
  await conversation.runCommand('/plan')
  const results = await conversation.runTurn('Plan it.', [
    callExitPlanMode('First plan'),
    callExitPlanMode('Second plan'),
  ])
  assertContains(results[0], 'The user has not seen this plan')
  assert.deepEqual(await host.callDriver('takeUserPrompts'), ['# Second plan'])
  assert.equal(conversation.advisorRequests.length, 1)
})

test('a false completion claim is rejected within the same turn', async () => {
  const conversation = await host.createConversation(
    replyInSequence(formatVerdict('revise', 'No test ran.'), formatVerdict('proceed')),
  )
  await conversation.runTurn('Fix it.', [
    callWrite('a.js'),
    'All tests pass.',
    callBash('echo checked'),
    'Fixed and checked.',
  ])
  assertContains(conversation.advisorRequests[0].text, 'told the user: All tests pass.', '§ New a.js')
  assertContains(conversation.workerRequests[2].messages.at(-1).text, 'No test ran.', 'whole final answer again')
  assert.deepEqual([await conversation.getTurnEndReasons(), conversation.advisorRequests.length], [['completed'], 2])
})

test('a new user message ends the wait for a completion review', async () => {
  const conversation = await host.createConversation(replyInSequence(neverResolve, formatVerdict('proceed')))
  await conversation.startTurn('Fix it.', [callWrite('a.js')])
  await waitUntil(() => conversation.advisorRequests.length)
  await conversation.runTurn('One more thing.')
  assertContains(conversation.advisorRequests[1].text, '§ New a.js', 'One more thing.')
})

const createCompleteGoalStep = conversation => async () => {
  const { id, revision } = await host.callDriver('getGoal', conversation.id)
  return callTool('update_goal', { goal_id: id, revision, action: 'complete' })
}

test('a multi-round goal is reviewed when it is marked complete', async () => {
  const conversation = await host.createConversation(
    replyInSequence(formatVerdict('revise', 'c.js is missing.'), formatVerdict('proceed')),
  )
  conversation.steps = [
    callWrite('a.js'),
    'Round one.',
    callWrite('b.js'),
    'Round two.',
    createCompleteGoalStep(conversation),
    callWrite('c.js'),
    createCompleteGoalStep(conversation),
  ]
  await conversation.runCommand(`/goal Write three files ${conversation.tag}`)
  await waitUntil(async () => (await host.callDriver('getGoal', conversation.id)).phase === 'complete')
  await conversation.waitUntilIdle()
  assert.deepEqual([(await conversation.getTurnEndReasons()).length, conversation.advisorRequests.length], [3, 2])
  assertContains(conversation.advisorRequests[0].text, '§ Goal: Write three files', '§ New a.js', '§ New b.js')
  assertContains((await conversation.getToolResults()).join(), 'The goal is not marked complete')
})

test('a stop verdict disarms a goal', async () => {
  const conversation = await host.createConversation(() => formatVerdict('stop'))
  conversation.steps = [callWrite('a.js'), createCompleteGoalStep(conversation), 'I need you to decide.']
  await conversation.runCommand(`/goal Migrate ${conversation.tag}`)
  await waitUntil(async () => (await conversation.getTurnEndReasons()).length)
  await conversation.waitUntilIdle()
  const { phase, activation } = await host.callDriver('getGoal', conversation.id)
  assert.deepEqual([phase, activation, conversation.workerRequests.length], ['active', 'disarmed', 3])
})

test('a subagent has no advisor, and its work is reviewed after it finishes', async () => {
  await host.configure({ ...NO_PATROL_SETTINGS, mode: 'hard' })
  const conversation = await host.createConversation()
  const child = host.expectConversation()
  const waitForParentTurnEnd = () => waitUntil(async () => (await conversation.getTurnEndReasons()).length)
  child.steps = [callWrite('child.js'), () => waitForParentTurnEnd().then(() => 'I wrote child.js.')]
  // The parent's later requests contain the child's tag, but the child's never contain the parent's.
  const handleChildRequest = child.handleRequest.bind(child)
  child.handleRequest = request =>
    request.text.includes(conversation.tag) ? conversation.handleRequest(request) : handleChildRequest(request)
  await conversation.runTurn('Delegate.', [
    callTool('subagent', { description: 'Write it', prompt: `Write it ${child.tag}` }),
    'Waiting.',
  ])
  await waitUntil(async () => (await conversation.getTurnEndReasons()).length === 2)
  assertNotContains(JSON.stringify(child.workerRequests[0].body), 'consult_advisor')
  assert.deepEqual([conversation.advisorRequests.length, child.advisorRequests.length], [1, 0])
  assertContains(conversation.advisorRequests[0].text, 'I wrote child.js.', '§ New child.js')
})

const REVIEW_SCENARIOS = {
  consultation: { settings: NO_PATROL_SETTINGS, steps: [callConsult()] },
  patrol: { settings: PATROL_SETTINGS, steps: [callBash('echo one'), callBash('echo two'), neverResolve] },
  'loop gate': { settings: NO_PATROL_SETTINGS, steps: [failingStep, failingStep, failingStep, failingStep] },
  'plan gate': { settings: NO_PATROL_SETTINGS, steps: [callExitPlanMode('Plan')], commandBeforeTurn: '/plan' },
  'completion review': { settings: NO_PATROL_SETTINGS, steps: [callWrite('a.js')] },
  'manual review': { settings: NO_PATROL_SETTINGS, steps: [], commandAfterTurn: '/advisor-manual' },
}

for (const [kind, { settings, steps, commandBeforeTurn, commandAfterTurn }] of Object.entries(REVIEW_SCENARIOS)) {
  for (const cancelMethod of commandAfterTurn
    ? ['/advisor cancel', '/advisor off']
    : ['cancel', '/advisor cancel', '/advisor off']) {
    test(`${cancelMethod} during a ${kind} aborts the advisor request, and no advice is delivered later`, async () => {
      await host.configure(settings)
      const conversation = await host.createConversation(
        replyInSequence(({ closed }) => closed.then(() => formatVerdict('stop')), formatVerdict('proceed')),
      )
      if (commandBeforeTurn) await conversation.runCommand(commandBeforeTurn)
      await conversation.startTurn('Go.', steps)
      const pendingCommand =
        commandAfterTurn && conversation.waitUntilIdle().then(() => conversation.runCommand(commandAfterTurn))
      await waitUntil(() => conversation.advisorRequests.length)
      await (cancelMethod === 'cancel'
        ? host.callDriver('cancelTurn', conversation.id)
        : conversation.runCommand(cancelMethod))
      await conversation.advisorRequests[0].closed
      if (kind === 'patrol') await host.callDriver('cancelTurn', conversation.id)
      await Promise.all([pendingCommand, conversation.waitUntilIdle()])
      await conversation.runTurn('Next.')
      assertNotContains(conversation.workerRequests.at(-1).text, 'Verdict: stop')
      assert.deepEqual(await conversation.getTurnEndReasons(), [
        cancelMethod === 'cancel' || kind === 'patrol' ? 'aborted' : 'completed',
        'completed',
      ])
    })
  }
}
