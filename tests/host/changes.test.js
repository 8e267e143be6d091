// Workspace change detection with the host's tools, real files and real git.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { assertContains, assertNotContains } from '../support/assertions.js'
import {
  callBash,
  callTool,
  callWrite,
  formatVerdict,
  neverResolve,
  replyInSequence,
  waitUntil,
} from '../support/conversation.js'
import { commitAll, runGit } from '../support/git.js'
import { ROUTE, useHost } from '../support/host.js'

const host = useHost({ ...ROUTE, patrolEnabled: false })
const files = {
  'src/rate.js': 'export const rate = 0.2\n',
  'notes.md': 'Notes\n',
  'rate.test.cjs': "require('node:test')('it', () => {})",
}
const EDIT_STEP = callBash('sed -i s/0.2/0.25/ src/rate.js')
const EXPECTED_DIFF = '-export const rate = 0.2\n+export const rate = 0.25'
const COMMIT_COMMAND = 'git -c user.name=Test -c user.email=test@example.invalid commit -qam Work'

async function createConversationInRepository(advisor) {
  const conversation = await host.createConversation(advisor, { files })
  commitAll(conversation.directory)
  return conversation
}

/** Returns the path and base64 content of every file under `.git`. */
function readGitFiles({ directory }) {
  const names = fs.readdirSync(path.join(directory, '.git'), { recursive: true })
  const filePaths = names
    .map(name => path.join(directory, '.git', name))
    .filter(filePath => fs.statSync(filePath).isFile())
  return filePaths.map(filePath => [filePath, fs.readFileSync(filePath, 'base64')])
}

test("in a dirty working tree only the model's changes are sent, and .git is not modified", async () => {
  const conversation = await createConversationInRepository()
  fs.appendFileSync(path.join(conversation.directory, 'notes.md'), 'half a thought\n')
  fs.writeFileSync(path.join(conversation.directory, 'draft.txt'), 'mine')
  const initialGitFiles = readGitFiles(conversation)
  await conversation.runTurn('Raise the rate.', [EDIT_STEP])
  assertContains(conversation.advisorRequests[0].text, EXPECTED_DIFF)
  assertNotContains(conversation.advisorRequests[0].text, 'half a thought', 'draft.txt')
  assert.deepEqual(readGitFiles(conversation), initialGitFiles)
})

test('committed changes are sent, and a commit does not make a test run stale', async () => {
  const conversation = await createConversationInRepository()
  await conversation.runTurn('Raise the rate.', [EDIT_STEP, callBash('node --test'), callBash(COMMIT_COMMAND)])
  assertContains(conversation.advisorRequests[0].text, EXPECTED_DIFF, '`node --test` §2 passed (1 passing)\n')
})

test('an edit in the same step as a test run makes the run stale', async () => {
  const conversation = await createConversationInRepository()
  await conversation.runTurn('Raise the rate.', [{ calls: [...callBash('node --test').calls, ...EDIT_STEP.calls] }])
  assertContains(conversation.advisorRequests[0].text, '§1 passed (1 passing), before the changes to src/rate.js')
})

test('a directory without git is tracked, and symlinks out of it are not followed', async () => {
  const conversation = await host.createConversation(undefined, { files })
  fs.writeFileSync(path.join(conversation.directory, '../notes.md'), 'FORBIDDEN')
  fs.writeFileSync(path.join(conversation.directory, '../rate.js'), 'FORBIDDEN')
  await conversation.runTurn('Raise the rate.', [
    EDIT_STEP,
    callBash('ln -sf ../notes.md notes.md; mv src lib; ln -s .. src'),
  ])
  assertContains(conversation.advisorRequests[0].text, 'export const rate = 0.25', 'a symbolic link')
  assertNotContains(conversation.advisorRequests[0].text, 'FORBIDDEN')
})

test('a git worktree is tracked, both as the workspace and after the session moves into it', async () => {
  const conversation = await createConversationInRepository()
  runGit(conversation.directory, 'worktree', 'add', '-q', '.agents/worktrees/try')
  const moveAndEdit = () =>
    host
      .callDriver('setWorkingDirectory', conversation.id, path.join(conversation.directory, '.agents/worktrees/try'))
      .then(() => EDIT_STEP)
  await conversation.runTurn('Raise the rate.', [callWrite('a.js'), moveAndEdit])
  assertContains(conversation.advisorRequests[0].text, '§ Changed .agents/worktrees/try/src/rate.js', EXPECTED_DIFF)

  const worktreeConversation = await host.createConversation()
  runGit(conversation.directory, 'worktree', 'add', '-q', worktreeConversation.directory)
  await worktreeConversation.runTurn('Raise the rate.', [EDIT_STEP, callBash(COMMIT_COMMAND)])
  assertContains(worktreeConversation.advisorRequests[0].text, '§ Changed src/rate.js', EXPECTED_DIFF)
})

test('a workspace that is a subdirectory of a repository reports only changes in that subdirectory', async () => {
  const repositoryConversation = await createConversationInRepository()
  const conversation = host.expectConversation()
  await host.callDriver('createSession', conversation.id, path.join(repositoryConversation.directory, 'src'))
  await conversation.runTurn('Raise the rate.', [
    callBash(`sed -i s/0.2/0.25/ rate.js; sed -i s/N/M/ ../notes.md; ${COMMIT_COMMAND}`),
  ])
  assertContains(conversation.advisorRequests[0].text, '§ Changed rate.js', EXPECTED_DIFF)
  assertNotContains(conversation.advisorRequests[0].text, 'Motes')
})

test("a subagent's edit is sent, and the advisor can read its file and its steps", async () => {
  const lookups = [
    ['read_file', { path: 'src/rate.js' }],
    ['read_step', { step: 1 }],
    ['read_step', { step: 1, substep: 2 }],
  ]
  const conversation = await createConversationInRepository(
    replyInSequence({ calls: lookups }, formatVerdict('proceed')),
  )
  const child = host.expectConversation()
  child.steps = [EDIT_STEP, callBash('seq 7000 7003'), 'Raised.']
  const handleChildRequest = child.handleRequest.bind(child)
  child.handleRequest = request =>
    request.text.includes(conversation.tag) ? conversation.handleRequest(request) : handleChildRequest(request)
  await conversation.runTurn('Delegate.', [
    callTool('subagent', { description: 'Raise it', prompt: `Raise it ${child.tag}` }),
  ])
  await waitUntil(() => conversation.advisorRequests.length >= 2)
  assertContains(conversation.advisorRequests[0].text, EXPECTED_DIFF)
  const [file, overview, step] = conversation.advisorRequests[1].messages.slice(-3).map(({ text }) => text)
  assertContains(file, '1 export const rate = 0.25')
  assertContains(overview, 'substep 1 $ sed -i')
  assertContains(step, '7001\n7002')
})

test("the answer after a background job is reviewed with the job's changes", async () => {
  const conversation = await createConversationInRepository()
  const command = 'while [ ! -e ../go ]; do sleep 0.05; done; sed -i s/0.2/0.25/ src/rate.js'
  await conversation.runTurn('Raise the rate.', [
    callTool('bash', { command, description: 'Run it', run_in_background: true }),
  ])
  conversation.steps = ['The job went well.']
  fs.writeFileSync(path.join(conversation.directory, '../go'), '')
  await waitUntil(() => conversation.advisorRequests.length === 2)
  assertContains(conversation.advisorRequests[1].text, EXPECTED_DIFF, 'The job went well.')
})

test('after a mid-turn restart, changes are derived from tool calls and the prompt says so', async () => {
  const conversation = await createConversationInRepository()
  await conversation.startTurn('Add two files.', [callWrite('a.js', 'the first file'), neverResolve])
  await waitUntil(() => conversation.workerRequests.length === 2)
  await host.restart()
  await host.callDriver('resumeSession', conversation.id)
  await conversation.runTurn('Go on.', [callBash('echo the second file > b.js')])
  assertContains(conversation.advisorRequests[0].text, 'the first file', '§ New b.js', 'since DSH restarted')
})

test('in a subdirectory of a repository, changes above it are named and the root ADVISOR.md applies', async () => {
  const repositoryFiles = {
    'ADVISOR.md': 'Amounts are whole cents.',
    'keys.py': 'limit = 1\n',
    'api/src/rate.js': files['src/rate.js'],
    'api/tool.sh': 'sed -i s/1/404/ ../*.py',
  }
  const conversation = await host.createConversation(undefined, { files: repositoryFiles, subdirectory: 'api' })
  commitAll(conversation.directory)
  await conversation.runTurn('Raise the rate.', [EDIT_STEP, callBash('sh tool.sh')])
  const { text } = conversation.advisorRequests[0]
  assertContains(text, EXPECTED_DIFF, 'Amounts are whole cents.', '(not shown): ../keys.py')
  assertNotContains(text, 'limit = 404')
  assertContains((await conversation.runCommand('/advisor log')).text, '../keys.py (changed outside the workspace)')
})

test('a committed UTF-16 file is diffed as text', async () => {
  const conversation = await host.createConversation(undefined, { files })
  fs.writeFileSync(path.join(conversation.directory, 'deploy.ps1'), '\ufeff$retries = 3\r\n', 'utf16le')
  commitAll(conversation.directory)
  await conversation.runTurn('Do not retry.', [callBash('sed -i s/3/0/ deploy.ps1')])
  assertContains(conversation.advisorRequests[0].text, '-$retries = 3\n+$retries = 0', 'UTF-16LE')
})
