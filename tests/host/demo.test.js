// The demo that `npm start` runs.

import assert from 'node:assert/strict'
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { test } from 'node:test'
import { promisify } from 'node:util'
import { startProvider } from '../../scripts/lib/provider.js'
import { ROOT_DIRECTORY } from '../../scripts/lib/run.js'
import { assertContains } from '../support/assertions.js'
import { callConsult, formatVerdict, replyInSequence, waitUntil } from '../support/conversation.js'

const runDemo = (args, env) =>
  promisify(execFile)(process.execPath, ['scripts/start.js', ...args], {
    cwd: ROOT_DIRECTORY,
    env: { ...process.env, ...env },
  })

test('the demo prints a consultation and the rejection of a false completion claim', async () => {
  const { stdout } = await runDemo([])
  assert.match(
    stdout,
    /scripted provider.*Sent to the advisor.*All tests pass\..*Verdict: revise.*npm test.*Verdict: proceed/s,
  )
})

test('--live uses DeepSeek and requires an API key', async t => {
  const replyAsWorker = replyInSequence(callConsult(), 'Finished.')
  const provider = await startProvider(request =>
    request.model === 'deepseek-v4-pro' ? formatVerdict('revise') : replyAsWorker(request),
  )
  t.after(() => provider.stop())
  const { stdout } = await runDemo(['--live', 'My own task'], {
    DEEPSEEK_API_KEY: 'none',
    DEEPSEEK_BASE_URL: provider.url,
  })
  assertContains(
    stdout,
    'Sent to the advisor (deepseek-official/deepseek-v4-pro)',
    '§ User: My own task',
    'Verdict: revise',
    'Finished.',
  )
  await assert.rejects(runDemo(['--live', 'Task'], { DEEPSEEK_API_KEY: '' }), /needs your DeepSeek API key/)
})

test('--web serves the UI until it is stopped', async t => {
  const demo = spawn(process.execPath, ['scripts/start.js', '--web', '--no-open'], { cwd: ROOT_DIRECTORY })
  t.after(() => demo.kill() && once(demo, 'exit'))
  let output = ''
  demo.stdout.on('data', data => (output += data))
  const url = await waitUntil(() => /(http:\/\/127\.0\.0\.1\S+token=\S+)\s/.exec(output)?.[1])
  assert.equal((await fetch(url, { redirect: 'manual' })).status, 303)
})
