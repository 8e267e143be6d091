// The `dsh-advisor-rs` command. It parses the command line and delegates to the core.

import os from 'node:os'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import createGlue from 'setup-glue'
import { handleRequest } from './cli/system.ts'
import type { CliArguments } from './generated/protocol.ts'
import { getSystemLanguage } from './language.ts'
import { compileWasm } from './wasm.ts'

const stringOption = { type: 'string' } as const
const booleanOption = { type: 'boolean', default: false } as const
const resolveOptionalPath = (value: string | undefined) => (value === undefined ? null : path.resolve(value))

function parseArguments(): CliArguments {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      profile: stringOption,
      home: stringOption,
      app: stringOption,
      dsh: stringOption,
      provider: stringOption,
      model: stringOption,
      json: booleanOption,
      check: booleanOption,
      'dry-run': booleanOption,
      yes: { ...booleanOption, short: 'y' },
      help: { ...booleanOption, short: 'h' },
    },
  })
  const { dsh } = values
  return {
    positionals,
    inputPath: resolveOptionalPath(positionals[1]),
    profileName: values.profile ?? null,
    dshHome: path.resolve(values.home || process.env.DSH_HOME || path.join(os.homedir(), '.dsh')),
    appDirectory: resolveOptionalPath(values.app),
    dshExecutable: dsh && path.basename(dsh) === dsh ? dsh : resolveOptionalPath(dsh),
    provider: values.provider ?? null,
    model: values.model ?? null,
    assumeYes: values.yes,
    dryRun: values['dry-run'],
    outputJson: values.json,
    checkOutcome: values.check,
    showHelp: values.help,
    workingDirectory: process.cwd(),
    packageDirectory: path.dirname(path.dirname(fileURLToPath(import.meta.url))),
    userHome: os.homedir(),
    localAppData: process.env.LOCALAPPDATA || null,
    lang: getSystemLanguage(),
  }
}

try {
  const instantiate = await compileWasm('./setup.wasm', createGlue)
  process.exitCode = instantiate().runCli(parseArguments(), { handleRequest })
} catch (error) {
  console.error(`dsh-advisor-rs: ${(error as Error).message}`)
  process.exitCode = 2
}
