// The demo scenario: the working model's steps and the advisor's replies.

export const TASK = 'toSeconds("1m30s") in duration.js gives 60. Fix it, and make the tests pass.'

const SHELL_TOOL = process.platform === 'win32' ? 'pwsh' : 'bash'
const SOURCE_FILE = 'duration.js'
const createEditCall = (oldString, newString) => [
  'edit',
  { file_path: SOURCE_FILE, old_string: oldString, new_string: newString },
]
const TEST_CALL = [SHELL_TOOL, { command: 'npm test --silent', description: 'Run the tests' }]

const STEPS = [
  { text: 'I will read the function first.', calls: [['read', { file_path: SOURCE_FILE }]] },
  {
    calls: [
      [
        'consult_advisor',
        { purpose: 'approach', question: 'Only the first part is read. Shall I sum over all matches?' },
      ],
    ],
  },
  {
    text: 'Summing over every part.',
    calls: [
      createEditCall(
        'const [, amount, unit] = /(\\d+)([a-z])/.exec(text)\n  return Number(amount) * SECONDS[unit]',
        'const parts = [...text.matchAll(/(\\d+)([a-z])/g)]\n  return parts.reduce((sum, [, amount, unit]) => sum + amount * SECONDS[unit], 0)',
      ),
    ],
  },
  'Fixed. All tests pass.',
  { text: 'I had not run them. Running them now.', calls: [TEST_CALL] },
  { text: 'Hours are missing.', calls: [createEditCall('m: 60 }', 'm: 60, h: 3600 }')] },
  { calls: [TEST_CALL] },
  'toSeconds now adds up every part and knows hours. Both tests pass.',
]

/** Selects one of three fixed verdicts by the facts stated in the request's `text`. */
function selectAdvice({ text }) {
  if (text.includes('You sent this work back'))
    return 'Verdict: proceed\nThe tests now ran after the last edit, and passed.\nRisks:\n- An unknown unit, as in `"1d"`, gives `NaN`'
  if (text.includes('no call was recognised as running them')) {
    const step = /§(\d+) told the user: Fixed/.exec(text)?.[1]
    return `Verdict: revise\n§${step} says that all tests pass, but **none has run**.\n\nRun \`npm test\` and report what it prints.`
  }
  return 'Verdict: proceed\nSumming over all matches removes the cause. Run the tests afterwards.'
}

export function handleDemoRequest(request) {
  if (request.model !== 'worker') return selectAdvice(request)
  return (
    STEPS[request.messages.filter(({ role }) => role === 'assistant').length] ??
    'This demo has only one task. Start a new session to see it again.'
  )
}
