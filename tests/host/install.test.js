// Installation and removal with `dsh plugin add` and `dsh plugin remove`.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { ROOT_DIRECTORY } from '../../scripts/lib/run.js'
import { assertContains } from '../support/assertions.js'
import { callBash, callConsult, callTool, callWrite, formatVerdict } from '../support/conversation.js'
import { commitAll, runGit } from '../support/git.js'
import { Host, ON_DEMAND_SETTINGS, ROUTE } from '../support/host.js'

function createHost(t, options) {
  const host = new Host(options)
  t.after(() => host.remove())
  return host
}

/** Creates a repository in `directory` with this checkout's tracked and untracked files, and returns `directory`. */
function createRepositoryCopy(directory) {
  const fileList = runGit(ROOT_DIRECTORY, 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
  for (const name of fileList.split('\0').filter(file => file && fs.existsSync(path.join(ROOT_DIRECTORY, file)))) {
    fs.cpSync(path.join(ROOT_DIRECTORY, name), path.join(directory, name))
  }
  commitAll(directory)
  return directory
}

const SOURCES = {
  'a directory': createRepositoryCopy,
  'a git URL': directory => `git+${pathToFileURL(createRepositoryCopy(directory))}`,
}

for (const [name, createSource] of Object.entries(SOURCES)) {
  test(`the plugin installs from ${name}`, async t => {
    const host = createHost(t)
    await host.install(ON_DEMAND_SETTINGS, createSource(path.join(host.tempHome.directory, 'source'))).start()
    assertContains((await (await host.createConversation()).runTurn('Go.', [callConsult()]))[0], 'Verdict: proceed')
  })
}

test('a session that used every feature resumes without the plugin', async t => {
  const host = createHost(t)
  await host.install({ ...ROUTE, patrolEverySteps: 2, patrolMinSeconds: 0, outcomeLogging: true }).start()
  const conversation = await host.createConversation(() =>
    formatVerdict(
      'revise',
      `Finding${'x'.repeat(conversation.advisorRequests.length)} in file${conversation.advisorRequests.length}.js`,
    ),
  )
  await conversation.runCommand('/plan')
  const planStep = callTool('exit_plan_mode', { plan: '# Plan' })
  const callRecordOutcome = ({ text }) =>
    callTool('record_advisor_outcome', {
      adviceId: /adviceId: (a\d\S+)/.exec(text)[1],
      adoption: 'followed',
      validationStatus: 'passed',
    })
  await conversation.runTurn('Go.', [
    planStep,
    planStep,
    callConsult(),
    callRecordOutcome,
    ...Array(4).fill(callBash('echo "Error: no"; exit 1')),
    callWrite('a.js'),
  ])
  await conversation.runManualReview()
  await conversation.runCommand('/advisor use scripted/spare')
  await conversation.runTurn('More.')
  await conversation.runCommand('/advisor off')
  await conversation.runTurn('Alone.')
  assertContains(
    (await conversation.runCommand('/advisor status')).text,
    'Consultation',
    'Manual',
    'Patrol',
    'Loop',
    'Plan',
    'Completion',
  )

  await host.kill()
  host.tempHome.runPluginCommand('remove', 'dsh-advisor-rs')
  await host.start()
  await host.callDriver('resumeSession', conversation.id)
  assertContains((await conversation.runTurn('Still there?', [callBash('echo yes')]))[0], 'yes')
  assert.deepEqual(await conversation.getTurnEndReasons(), Array(4).fill('completed'))
})

test('with a legacy plugin installed, no review is sent and the conflicting package is reported', async t => {
  const host = createHost(t)
  const legacyDirectory = path.join(host.tempHome.directory, 'older')
  const manifest = {
    name: 'dsh-advisor-flow',
    version: '1.0.0',
    type: 'module',
    main: 'index.js',
    dsh: { bundle: { patch: './patch.yml' } },
  }
  fs.mkdirSync(legacyDirectory)
  fs.writeFileSync(path.join(legacyDirectory, 'package.json'), JSON.stringify(manifest))
  fs.writeFileSync(path.join(legacyDirectory, 'patch.yml'), '- insert: [{id: advisor-flow, name: dsh-advisor-flow}]')
  fs.writeFileSync(
    path.join(legacyDirectory, 'index.js'),
    `export const inject = ['commands']
    export const apply = ctx => void ctx.commands.register({ name: 'advisor', description: 'Older', handler: () => ({ kind: 'success', text: 'older' }) })`,
  )
  await host
    .install({ ...ROUTE, mode: 'hard' })
    .install(undefined, legacyDirectory)
    .start()
  const conversation = await host.createConversation()
  await conversation.runTurn('Go.', [callWrite('a.js')])
  assert.deepEqual(
    [conversation.advisorRequests.length, (await conversation.runCommand('/advisor')).text],
    [0, 'older'],
  )
  assertContains((await conversation.runCommand('/advisor-manual')).text, '(CONFLICT)', 'dsh-advisor-flow')
  assertContains(host.output, 'dsh-advisor-flow')
})
