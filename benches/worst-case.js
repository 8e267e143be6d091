// Checks that redaction and the command, output and verdict parsers run in linear time on pathological inputs.

import { Log, MockHost, Session } from './mock-host.js'
import { collectSamples, measureMs, reportMetric } from './report.js'

/** One tenth of the maximum text length that reaches the core untruncated. */
const SMALL_INPUT_LENGTH = 12_800
const generateToken = index => (Math.imul(index + 1, 2654435761) >>> 0).toString(36).padStart(7, 'q')

/** Each function returns fragment number `index`. `buildInput` concatenates fragments up to the required length. */
const OUTPUTS = {
  'labels with no value': () => 'password=token:secret ',
  'labels in one endless word': () => 'keypasstoken',
  'an open quote after each label': () => 'key="\\"',
  'key prefixes in one endless word': () => 'sk-',
  'addresses with no host': index => (index % 60 ? 'a://b:' : '@'),
  'commands with no password': () => 'mysql curl - ',
  'key markers with no body': () => '-----BEGIN PRIVATE KEY----------END PRIVATE KEY-----',
  'cookies without end': () => 'Cookie:a=',
  'names of .env files': () => '+++ b/.env\n+A=\n',
  'a new secret on each line': index => `PASSWORD=Zq${generateToken(index)}x7\n`,
  'near misses of a known secret': index => (index ? 'Zq7'.repeat(40) : `PASSWORD=${'Zq7'.repeat(80)}!\n`),
  'labels before one endless value': index => (index < 60 ? 'PASSWORD=' : generateToken(index)),
  'end markers after key lines': index => `${generateToken(index).repeat(3)}Q\n-----END PRIVATE KEY-----\n`,
  'random strings without end': index =>
    `id ${generateToken(index)}Q${generateToken(index + 1)}R${generateToken(index + 2)} `,
  'summaries of test runs': () => 'Tests: 1 failed, 2 passed, 3 total\n',
  'one endless summary': () => '1 passed, ',
  'broken escape codes': () => '\x1b]\x1b[\r',
}
const COMMANDS = {
  'substitutions that never close': () => '$(',
  'blocks that never close': () => '{ (',
  'shells within shells': () => 'eval ',
  'wrappers without end': () => 'sudo ',
  'documents that never end': () => 'cat <<A <<B\n',
  'an endless pipe': () => 'ls a | ',
  'removals without end': index => `rm a${index};`,
  'variables that double': () => 'a=$a$a;',
  'nested directories': () => 'cd a;',
  'quotes that never close': () => `"$('@"`,
}
const REPLIES = {
  'objects that never close': () => '{"verdict":',
  'nested objects': () => '{"a":[',
  'labels with no verdict': () => 'Verdict: ',
  'quoted verdicts on one line': () => 'x "Verdict: stop" ',
  'verdicts on every line': () => 'Verdict: proceed\n',
  'thinking that never ends': () => '<think>',
  'fences and risks': () => '```\nRisks:\n',
}

function buildInput(createFragment, minLength) {
  const fragments = []
  for (let length = 0; length < minLength; length += fragments.at(-1).length)
    fragments.push(createFragment(fragments.length))
  return fragments.join('')
}

export default async function benchmarkWorstCase(plugin) {
  const host = new MockHost(plugin)
  const measureSessionMs = async (log, command) => {
    const session = new Session(host, log)
    return measureMs(() => (command ? session.runCommand(command) : session.runManualReview())).finally(() =>
      session.close(),
    )
  }
  const measureRedactionMs = result =>
    measureSessionMs(
      new Log().appendSteps([{ say: '', name: 'bash', args: { command: 'make' }, result }].values(), 1),
      'advisor',
    )
  const measureClassificationMs = command => {
    const steps = ['bash', 'pwsh'].map(name => ({ say: '', name, args: { command }, result: '' }))
    return measureSessionMs(new Log().appendSteps(steps.values(), 2), 'advisor')
  }
  const measureReplyParsingMs = reply => {
    host.advisor = () => `This reply does not open with its verdict, so all of it is read.\n${reply}`
    return measureSessionMs(new Log())
  }
  for (const [kind, measure, inputs] of [
    ['output', measureRedactionMs, OUTPUTS],
    ['command', measureClassificationMs, COMMANDS],
    ['reply', measureReplyParsingMs, REPLIES],
  ]) {
    for (const [name, createFragment] of Object.entries(inputs)) {
      const smallInput = buildInput(createFragment, SMALL_INPUT_LENGTH)
      const largeInput = buildInput(createFragment, SMALL_INPUT_LENGTH * 10).slice(0, SMALL_INPUT_LENGTH * 10)
      const samples = await collectSamples(7, async () => ({
        smallMs: await measure(smallInput),
        largeMs: await measure(largeInput),
      }))
      const getMinMs = key => Math.min(...samples.map(sample => sample[key]))
      reportMetric(`128 KB ${kind}: ${name}`, getMinMs('largeMs'), 'ms', {
        baseline: { label: 'a tenth of it', value: getMinMs('smallMs') },
        target: 12,
      })
    }
  }
  const hugeOutput = buildInput(() => 'an ordinary line of a very long log\n', 200e6)
  reportMetric('200 MB output, of which both ends are read', await measureRedactionMs(hugeOutput), 'ms')
}
