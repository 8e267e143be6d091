// A synthetic workload: steps with realistic tool calls and output. The code samples come from node_modules.

import fs from 'node:fs'

const readRelativeFile = path => fs.readFileSync(new URL(path, import.meta.url), 'utf8')
const SOURCE_FILES = [
  '@types/node/fs.d.ts',
  '@types/node/crypto.d.ts',
  '@types/react/index.d.ts',
  'esbuild/lib/main.js',
  'prettier/doc.mjs',
]
const codeLines = SOURCE_FILES.flatMap(name => readRelativeFile(`../node_modules/${name}`).split('\n'))

/** Yields an infinite sequence of `{user?, say, name, args, result}` that is deterministic for a given `seed`. */
export function* generateSteps(lang, seed = 1) {
  const pickInteger = limit => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0
    return Math.floor((seed / 2 ** 32) * limit)
  }
  const createArray = (count, create) => Array.from({ length: count }, (_, index) => create(index))
  const { failure, setup } = JSON.parse(readRelativeFile(`../locale/${lang}.json`))
  const sentences = Object.values({ ...failure, ...setup }).map(text => text.replace(/\{\w+\}/g, '').split('\n')[0])
  const generateProse = count => createArray(count, () => sentences[pickInteger(sentences.length)]).join(' ')
  const pickCodeLines = count => {
    const startIndex = pickInteger(codeLines.length - count)
    return codeLines
      .slice(startIndex, startIndex + count)
      .map(line => (lang === 'zh' && /^\s*(\*|\/\/) ./.test(line) ? ` * ${generateProse(1)}` : line))
  }
  const generateFilePath = () => `src/part${pickInteger(12)}/module${pickInteger(25)}.ts`
  const createBashCall = (command, output) => ({
    name: 'bash',
    args: { command, description: generateProse(1) },
    result: output.join('\n'),
  })
  const generatePassLines = () =>
    createArray(5 + pickInteger(60), () => `  \x1b[32m✓\x1b[0m ${generateProse(1)} (${pickInteger(90)} ms)`)
  const generateStackTrace = () =>
    createArray(6, () => `    at run (${generateFilePath()}:${pickInteger(400)}:${pickInteger(60)})`)
  const callFactories = [
    {
      weight: 35,
      create: () => ({
        name: 'read',
        args: { file_path: generateFilePath() },
        result: pickCodeLines(30 + pickInteger(220))
          .map((line, index) => `${index + 1}: ${line}`)
          .join('\n'),
      }),
    },
    {
      weight: 15,
      create: () =>
        createBashCall(
          `grep -rn name${pickInteger(999)} src | head -40`,
          pickCodeLines(1 + pickInteger(40)).map(line => `${generateFilePath()}:${pickInteger(900)}:${line}`),
        ),
    },
    {
      weight: 22,
      create: (oldLines = pickCodeLines(4 + pickInteger(16))) => ({
        name: 'edit',
        args: {
          file_path: generateFilePath(),
          old_string: oldLines.join('\n'),
          new_string: oldLines.toSpliced(2, 1, ...pickCodeLines(1 + pickInteger(8))).join('\n'),
        },
        result: 'The file has been updated.',
      }),
    },
    {
      weight: 4,
      create: () => ({
        name: 'write',
        args: {
          file_path: `scripts/try${pickInteger(999)}.js`,
          content: pickCodeLines(10 + pickInteger(80)).join('\n'),
        },
        result: 'Created file',
      }),
    },
    {
      weight: 12,
      create: () =>
        createBashCall('npm test 2>&1 | tail -80', [...generatePassLines(), `Tests: ${pickInteger(200) + 1} passed`]),
    },
    {
      weight: 8,
      create: () =>
        createBashCall(`npx vitest run ${generateFilePath()}`, [
          ...generatePassLines(),
          `AssertionError: expected ${pickInteger(999)} to be ${pickInteger(999)}`,
          ...generateStackTrace(),
          '[exit code: 1]',
        ]),
    },
    {
      weight: 3,
      create: () =>
        createBashCall(
          'git diff',
          pickCodeLines(20 + pickInteger(200)).map(line => `${' +-'[pickInteger(3)]}${line}`),
        ),
    },
    {
      weight: 1,
      create: () =>
        createBashCall(`./status --run ${pickInteger(999)}`, [
          `API_TOKEN=${createArray(28, () => 'aB3dE6gH9jKqXz'[pickInteger(14)]).join('')}`,
          generateProse(2),
        ]),
    },
  ].flatMap(({ weight, create }) => Array(weight).fill(create))
  for (let stepIndex = 0; ; stepIndex++)
    yield {
      ...(stepIndex % 25 === 0 && { user: generateProse(3) }),
      say: generateProse(pickInteger(3)),
      ...callFactories[pickInteger(100)](),
    }
}

/** Advice of the maximum length. */
export const LONG_ADVICE =
  '1. **The sum** in §1 skips `None`, so the total is short. Check it on an empty cart.\n'.repeat(20)
