// The setup command with a mock desktop app, with corrupt profiles, and with a failing step.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { after, test } from 'node:test'
import { TempHome } from '../../scripts/lib/temp-home.js'
import { assertContains } from '../support/assertions.js'
import { Cli, readDirectoryFiles } from '../support/cli.js'

const tempHome = new TempHome('headless')
const cli = new Cli(tempHome)
const profileDirectory = path.dirname(tempHome.patchFile)
after(() => tempHome.remove())

function writeShellScript(file, body) {
  fs.mkdirSync(path.dirname(file), { recursive: true })
  fs.writeFileSync(file, `#!/bin/sh\n${body}\n`, { mode: 0o755 })
  return file
}

test("the desktop profile is modified through the app's CLI, once the app has created it", () => {
  // Only the real app's CLI accepts the profile name `desktop`, so the mock runs the same profile under the name `web`.
  const app = path.join(tempHome.directory, 'DeepSeek Harness.app')
  const rewriteProfileArg = 'for word; do shift; [ "$word" = desktop ] && word=web; set -- "$@" "$word"; done'
  writeShellScript(
    path.join(app, 'Contents/Resources/runtime/cli/bin/dsh'),
    `${rewriteProfileArg}\nexec '${tempHome.dsh}' "$@"`,
  )
  assertContains(cli.tryRun(['install', '--yes', '--app', app]).output, 'Open DeepSeek Harness once, quit it')

  cli.run('install', '--profile', 'web')
  cli.run('restore', '--profile', 'web')
  fs.symlinkSync('web', path.join(tempHome.home, 'profiles', 'desktop'))
  assertContains(cli.run('install', '--app', app), 'Installed in the profile desktop', 'DeepSeek Harness.app')
  assert.equal(cli.tryRun(['doctor', '--app', app]).status, 0)
})

test('a failing step rolls the profile back and prints the error', () => {
  cli.run('install')
  const initialFiles = readDirectoryFiles(profileDirectory)
  const failingScript = `'${tempHome.dsh}' "$@" || exit\ncase "$*" in *remove*) echo 'disk full'; exit 9;; esac`
  const { status, output } = cli.tryRun([
    'uninstall',
    '--yes',
    '--dsh',
    writeShellScript(path.join(tempHome.directory, 'failing'), failingScript),
  ])
  assertContains(output, 'disk full', 'The profile is as it was.')
  assert.deepEqual(
    [status, readDirectoryFiles(profileDirectory), cli.listDoctorFindings()],
    [1, initialFiles, ['route: WARN']],
  )
})

test('doctor reports each misconfiguration and modifies no file', () => {
  const addLegacyDependency = text => text.replace('"dependencies": {', '"dependencies": {"dsh-advisor-mode": "1",')
  const prependBundle = text => text.replace('"bundles": [', '"bundles": ["dsh-advisor-rs",')
  for (const [file, corrupt, expectedFinding] of [
    ['cordis.patch.yml', () => '- {id: advisor, config: {mod: hard}}', 'settings: FAIL'],
    ['cordis.patch.yml', () => '- {id: Advisor, config: {mode: hard}}', 'settings: FAIL'],
    ['cordis.patch.yml', () => '- insert: [{id: advisor, name: dsh-advisor-rs}]', 'rows: FAIL'],
    ['cordis.patch.yml', () => '- {id: advisor, config: {}}\n'.repeat(2), 'rows: WARN'],
    ['package.json', addLegacyDependency, 'older: FAIL'],
    ['package.json', prependBundle, 'bundle: FAIL'],
    ['node_modules/dsh-advisor-rs/dist/core.wasm', text => text.slice(0, 999), 'wasm: FAIL'],
  ]) {
    const filePath = path.join(profileDirectory, file)
    const originalContent = fs.readFileSync(filePath, 'latin1')
    fs.writeFileSync(filePath, corrupt(originalContent), 'latin1')
    const initialFiles = readDirectoryFiles(profileDirectory)
    assert.deepEqual(cli.listDoctorFindings().toSorted(), [expectedFinding, 'route: WARN'].toSorted())
    assert.deepEqual(readDirectoryFiles(profileDirectory), initialFiles)
    fs.writeFileSync(filePath, originalContent, 'latin1')
  }
})

test('invalid input produces a specific error message and exit status', () => {
  function writeInputFile(name, content) {
    fs.writeFileSync(path.join(tempHome.workspace, name), content)
    return name
  }
  for (const [args, status, expectedMessage] of [
    [['instal'], 2, 'Did you mean "install"?'],
    [['install', '--modle', 'x'], 2, '--modle'],
    [['install', '--model', 'x'], 1, 'together'],
    [['install', '--profile', '../x'], 1, 'not the name of a profile'],
    [['install', '--dsh', 'no-such-dsh'], 1, 'no-such-dsh was not found'],
    [
      ['install', '--dsh', writeShellScript(path.join(tempHome.directory, 'older'), 'echo 0.2.0')],
      1,
      'needs 0.2.1-rc.2 or later',
    ],
    [['import', 'missing.yml'], 1, 'There is no file'],
    [['import', writeInputFile('broken.yml', 'advisor: [')], 1, 'broken.yml cannot be read'],
    [['import', writeInputFile('other.yml', 'theme: dark')], 1, 'No settings of'],
    [['import', writeInputFile('huge.yml', Buffer.alloc(9 << 20, 'a'))], 1, 'larger than 8 MB'],
  ]) {
    const result = cli.tryRun([...args, '--yes'])
    assertContains(result.output, expectedMessage)
    assert.equal(result.status, status, expectedMessage)
  }
  assertContains(cli.tryRun(['--help'], { env: { LC_ALL: 'zh_CN.UTF-8' } }).output, '用法')
})

test('doctor detects a route that the profile does not declare', () => {
  const providerRow = { id: 'llm-pi-ai', config: { providers: { own: { models: [{ id: 'big' }] }, zai: {} } } }
  for (const [route, expectedFindings] of Object.entries({
    'nobody/nothing': ['route: FAIL'],
    'own/bgi': ['route: FAIL'],
    'own/big': [],
    'zai/glm-5.3': ['route: WARN'],
    'deepseek-official/deepseek-v4-pro': [],
    'deepseek-official/deepseek-v4-por': ['route: WARN'],
  })) {
    const [provider, model] = route.split('/')
    tempHome.configure({ provider, model }, [providerRow, { id: 'a-row-that-dsh-warns-of', config: {} }])
    assert.deepEqual(cli.listDoctorFindings(), expectedFindings, route)
  }
})

test('an install that was interrupted after adding the dependency can be rerun', () => {
  const file = path.join(profileDirectory, 'package.json')
  for (const hasFiles of [true, false]) {
    const manifest = JSON.parse(fs.readFileSync(file))
    manifest.dsh.profile.bundles.pop()
    fs.writeFileSync(file, JSON.stringify(manifest))
    if (!hasFiles) fs.rmSync(path.join(profileDirectory, 'node_modules'), { recursive: true })
    assertContains(cli.run('install'), 'the advisor is on in every session')
    assert.deepEqual(
      cli.listDoctorFindings().filter(entry => !entry.startsWith('route')),
      [],
    )
  }
})

test('the desktop app is detected at its Windows install path, and --app is requested if only its profile exists', () => {
  const [localAppData, home] = ['Local', 'other-home'].map(name => path.join(tempHome.directory, name))
  fs.mkdirSync(path.join(home, 'profiles', 'desktop'), { recursive: true })
  fs.writeFileSync(path.join(home, 'profiles', 'desktop', 'package.json'), '{}')
  const runDryInstall = () =>
    cli.tryRun(['install', '--dry-run', '--home', home], { env: { LOCALAPPDATA: localAppData }, autoDetect: true })
      .output
  assertContains(runDryInstall(), 'Name its folder with --app')
  const appCliPath = writeShellScript(
    path.join(localAppData, 'Programs/DeepSeek Harness/resources/runtime/cli/bin/dsh.cmd'),
    'echo 0.2.1',
  )
  assertContains(runDryInstall(), 'profiles/desktop', appCliPath)
})
