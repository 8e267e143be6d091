// The data that is sent to the advisor, with real files and real git.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { assertContains, assertNotContains } from '../support/assertions.js'
import {
  callBash,
  callConsult,
  callRead,
  callTool,
  callWrite,
  formatVerdict,
  generateSecret,
  replyInSequence,
} from '../support/conversation.js'
import { commitAll, runGit } from '../support/git.js'
import { ON_DEMAND_SETTINGS, useHost } from '../support/host.js'

const host = useHost(ON_DEMAND_SETTINGS, { createRows: () => [{ id: 'approval', config: { policy: 'ask' } }] })
const FULL_ACCESS_SETTINGS = { ...ON_DEMAND_SETTINGS, privacy: { files: 'workspace', repoContext: 'full' } }

const writeWorkspaceFile = (conversation, name, content) =>
  fs.writeFileSync(path.join(conversation.directory, name), content)
const callAskAdvisor = args => callTool('ask_advisor', args)

test('a secret from any input channel appears in no request, ledger or log line', async () => {
  await host.configure({ ...FULL_ACCESS_SETTINGS, mode: 'auto' })
  const channels = 'message argument result file diff hit step question draft instructions env focus error'.split(' ')
  const secretByChannel = Object.fromEntries(channels.map(channel => [channel, generateSecret()]))
  const formatMarkedSecret = channel => `${channel}-mark sk-${secretByChannel[channel]}`
  const files = {
    'AGENTS.md': formatMarkedSecret('instructions'),
    'result.txt': formatMarkedSecret('result'),
    'file.txt': formatMarkedSecret('file'),
    'hit.txt': formatMarkedSecret('hit'),
    'diff.txt': 'old',
    'long.txt': `${'filler line\n'.repeat(300)}${formatMarkedSecret('step')}\n${'filler line\n'.repeat(300)}`,
    '.env': `UPSTREAM=${secretByChannel.env}`,
  }
  const lookups = [
    ['read_step', { step: 3 }],
    ['read_step', { step: 4 }],
    ['search_files', { pattern: 'hit-mark|UPSTREAM' }],
  ]
  const advisor = replyInSequence({ calls: lookups }, formatVerdict('revise', `Rotate sk-${secretByChannel.file}.`), {
    status: 401,
    message: formatMarkedSecret('error'),
  })
  const conversation = await host.createConversation(advisor, { files })
  commitAll(conversation.directory)
  writeWorkspaceFile(conversation, 'diff.txt', formatMarkedSecret('diff'))
  writeWorkspaceFile(conversation, '.env', `UPSTREAM=${secretByChannel.env}\nMORE=1`)
  await conversation.runTurn(formatMarkedSecret('message'), [
    callBash(`true ${formatMarkedSecret('argument')}`),
    callBash('cat result.txt'),
    callBash('cat long.txt'),
    callRead('.env'),
    callWrite('copy.txt', `bare ${secretByChannel.env}`),
    callAskAdvisor({
      question: formatMarkedSecret('question'),
      draft: formatMarkedSecret('draft'),
      files: ['file.txt', '.env'],
      repoContext: 'full',
    }),
  ])
  await conversation.runManualReview(formatMarkedSecret('focus'))

  const requestBodies = JSON.stringify(conversation.advisorRequests.map(({ body }) => body))
  assertContains(
    requestBodies,
    ...channels.filter(channel => !['env', 'error'].includes(channel)).map(channel => `${channel}-mark [REDACTED:`),
  )
  const ledgerText = host
    .listLedgerFiles('.json')
    .map(file => fs.readFileSync(file, 'utf8'))
    .join()
  const logText = (await host.callDriver('getLogLines')).filter(line => line.includes('advisor')).join() + host.output
  assertContains(ledgerText, 'Rotate [REDACTED:', 'error-mark [REDACTED:')
  assertContains(logText, 'error-mark [REDACTED:')
  assertNotContains(
    requestBodies + ledgerText + logText + (await conversation.runCommand('/advisor preview')).text,
    ...Object.values(secretByChannel),
  )
})

test('a secret file is recognized in UTF-8 with BOM, UTF-16 and Latin-1', async () => {
  await host.configure(ON_DEMAND_SETTINGS)
  for (const [prefix, suffix, encoding] of [
    ['\ufeff', '\r\n', 'utf8'],
    ['\ufeff', '\r\n', 'utf16le'],
    ['# caf\u00e9\n', '', 'latin1'],
  ]) {
    const value = `W!${generateSecret().slice(0, 9)}`
    const conversation = await host.createConversation(undefined, { files: { 'seen.txt': `sent as ${value} today` } })
    writeWorkspaceFile(conversation, '.env', Buffer.from(`${prefix}MAILER=${value}${suffix}`, encoding))
    await conversation.runTurn('Look.', [callBash('cat seen.txt'), callConsult()])
    assertContains(conversation.advisorRequests[0].text, 'sent as [REDACTED:')
    assertNotContains(conversation.advisorRequests[0].text, value)
  }
})

test('privacy.extraPatterns supports Unicode classes', async () => {
  await host.configure({ ...ON_DEMAND_SETTINGS, privacy: { extraPatterns: ['客户\\p{Han}{2}', 'ID-\\p{L}+'] } })
  const conversation = await host.createConversation()
  await conversation.runTurn('Look up 客户张三 and ID-Ærø.', [callConsult()])
  assert.match(conversation.advisorRequests[0].text, /Look up \[REDACTED:custom:\w+\] and \[REDACTED:custom:\w+\]\./)
})

test('file access is confined to the workspace, and each denial states its reason', async () => {
  await host.configure(FULL_ACCESS_SETTINGS)
  const expectedByPath = {
    'plain.txt': 'plain text',
    '../outside.txt': 'outside the workspace',
    [path.join(host.tempHome.workspace, 'outside.txt')]: 'outside the workspace',
    'link.txt': 'outside the workspace',
    'up/outside.txt': 'outside the workspace',
    'innocent.txt': 'never sent',
    '.git/config': 'never sent',
    'ignored.txt': 'git ignores it',
    'image.png': 'not a text file',
    'huge.txt': 'larger than 1 MB',
    'missing.txt': 'no such file',
    folder: 'not a regular file',
  }
  const files = {
    'plain.txt': 'plain text',
    '.gitignore': 'ignored.txt',
    'ignored.txt': 'FORBIDDEN',
    '.env': 'A=FORBIDDEN',
    'folder/a': '',
  }
  const conversation = await host.createConversation(undefined, {
    files: { ...files, 'image.png': 'PNG\0\0', 'huge.txt': 'x\n'.repeat(600_000) },
  })
  writeWorkspaceFile(conversation, '../outside.txt', 'FORBIDDEN')
  for (const [link, target] of [
    ['link.txt', '../outside.txt'],
    ['up', '..'],
    ['innocent.txt', '.env'],
  ]) {
    fs.symlinkSync(target, path.join(conversation.directory, link))
  }
  commitAll(conversation.directory)
  const lookups = [
    ...Object.keys(expectedByPath).map(name => ['read_file', { path: name }]),
    ['search_files', { pattern: 'FORB.*' }],
  ]
  conversation.advisor = replyInSequence(...lookups.flatMap(lookup => [{ calls: [lookup] }, formatVerdict('proceed')]))
  await conversation.runTurn(
    'Go.',
    lookups.map(() => callConsult()),
  )
  const expectedResults = [...Object.values(expectedByPath), 'No match.']
  expectedResults.forEach((expectedResult, index) =>
    assertContains(conversation.advisorRequests[index * 2 + 1].messages.at(-1).text, expectedResult),
  )
  assertNotContains(conversation.advisorRequests.map(({ text }) => text).join(), 'FORBIDDEN')
})

test('a file outside the access tier requires user approval', async () => {
  await host.configure(ON_DEMAND_SETTINGS)
  for (const approval of ['allowed-once', 'rejected']) {
    await host.callDriver('setUserResponses', { approval })
    const conversation = await host.createConversation(undefined, { files: { 'design.md': 'the design text' } })
    const [result] = await conversation.runTurn('Go.', [callAskAdvisor({ files: ['design.md'] })])
    assertContains((await host.callDriver('takeUserPrompts'))[0], 'design.md', 'scripted/advisor')
    assertContains(result, 'Verdict: proceed')
    assert.equal(conversation.advisorRequests[0].text.includes('the design text'), approval === 'allowed-once')
  }
})

test('repository context is limited by both the setting and the tool argument', async () => {
  for (const [configuredLevel, requestedLevel, expectedText, forbiddenText] of [
    ['summary', 'full', '+1 -1 a.txt', '+after'],
    ['full', 'summary', '+1 -1 a.txt', '+after'],
    ['full', undefined, '-before\n+after', 'withheld'],
    ['session', 'full', 'does not allow it', 'a.txt'],
    ['off', 'full', 'does not allow it', 'a.txt'],
  ]) {
    await host.configure({ ...ON_DEMAND_SETTINGS, privacy: { repoContext: configuredLevel } })
    const conversation = await host.createConversation(undefined, { files: { 'a.txt': 'before\n' } })
    commitAll(conversation.directory)
    writeWorkspaceFile(conversation, 'a.txt', 'after\n')
    await conversation.runTurn('Go.', [callAskAdvisor({ repoContext: requestedLevel })])
    assertContains(conversation.advisorRequests[0].text, expectedText)
    assertNotContains(conversation.advisorRequests[0].text, forbiddenText)
  }
})

test('a missing repository or commit is reported, and the review continues', async () => {
  await host.configure(FULL_ACCESS_SETTINGS)
  const conversation = await host.createConversation(undefined, { files: { 'a.txt': 'x' } })
  assertContains(
    (await conversation.runTurn('Go.', [callAskAdvisor({})]))[0],
    'Verdict: proceed',
    'not in a git repository',
  )
  runGit(conversation.directory, 'init', '-q')
  await conversation.runTurn('Again.', [callAskAdvisor({})])
  assertContains(conversation.advisorRequests[1].text, 'no commit yet', 'new a.txt')
})

test("a repository's git config cannot execute programs", async () => {
  await host.configure(FULL_ACCESS_SETTINGS)
  const advisor = replyInSequence({ calls: [['search_files', { pattern: 'after' }]] }, formatVerdict('proceed'))
  const conversation = await host.createConversation(advisor, {
    files: { 'a.txt': 'before\n', '.gitattributes': '*.txt diff=own filter=own' },
  })
  commitAll(conversation.directory)
  const markerPath = path.join(host.tempHome.directory, 'started')
  const keys =
    'core.fsmonitor core.pager diff.external diff.own.command diff.own.textconv filter.own.clean filter.own.process'
  for (const key of keys.split(' ')) runGit(conversation.directory, 'config', key, `touch '${markerPath}'; false`)
  runGit(conversation.directory, 'config', 'filter.own.required', 'true')
  writeWorkspaceFile(conversation, 'a.txt', 'after\n')
  await conversation.runTurn('Go.', [callAskAdvisor({ repoContext: 'full' })])
  assertContains(conversation.advisorRequests[1].text, '-before\n+after', 'a.txt:1: after')
  assert.equal(fs.existsSync(markerPath), false)
})
