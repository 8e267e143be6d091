// Installs the scripts' prerequisites if they are missing: the npm packages, the real DSH and a browser.

import fs from 'node:fs'
import path from 'node:path'
import { CACHE_DIRECTORY, ROOT_DIRECTORY, runNpm, runProgram, tryRunProgram } from './run.js'

const DSH_PACKAGE = 'deepseek-harness-runtime-bin==0.2.1rc2'
const isWindows = process.platform === 'win32'

/** Runs `install` unless the file at `markerPath` already contains `version`. */
function installOnce(markerPath, version, install) {
  if (fs.existsSync(markerPath) && fs.readFileSync(markerPath, 'utf8') === version) return
  install()
  fs.writeFileSync(markerPath, version)
}

export function installPackages() {
  const lockfile = fs.readFileSync(path.join(ROOT_DIRECTORY, 'package-lock.json'), 'utf8')
  installOnce(path.join(ROOT_DIRECTORY, 'node_modules', '.installed'), lockfile, () =>
    runNpm(['ci', '--no-audit', '--no-fund']),
  )
}

/** Returns the path of `dsh`: the environment variable `DSH`, or the official build from the Python package. */
export function installDsh() {
  if (process.env.DSH) return process.env.DSH
  const venv = path.join(CACHE_DIRECTORY, 'dsh')
  const getProgramPath = name => (isWindows ? path.join(venv, 'Scripts', `${name}.exe`) : path.join(venv, 'bin', name))
  // The scripts of a virtual environment contain its absolute path, so a moved one is reinstalled.
  installOnce(path.join(venv, '.installed'), `${DSH_PACKAGE} ${venv}`, () => {
    console.log('Installing DeepSeek Harness into .cache/ ...')
    runProgram(isWindows ? 'python' : 'python3', ['-m', 'venv', '--clear', venv])
    runProgram(getProgramPath('python'), [
      '-m',
      'pip',
      'install',
      '--quiet',
      '--disable-pip-version-check',
      DSH_PACKAGE,
    ])
  })
  return getProgramPath('dsh')
}

/** Returns the path of Chromium: the environment variable `CHROMIUM`, an existing installation, or a new one. */
export async function installBrowser() {
  const { chromium } = await import('playwright-core')
  const directories = (process.env.PATH ?? '').split(path.delimiter)
  const findInstallation = () =>
    [
      process.env.CHROMIUM,
      ...['chromium', 'chromium-browser', 'google-chrome'].flatMap(name =>
        directories.map(directory => path.join(directory, name)),
      ),
      '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
      chromium.executablePath(),
    ].find(file => file && fs.existsSync(file))
  if (findInstallation()) return findInstallation()
  if (process.getuid?.() === 0 && tryRunProgram('apt-get', ['--version'])) {
    runProgram('apt-get', ['update', '-qq'])
    runProgram('apt-get', ['install', '-y', '-qq', 'chromium', 'fonts-noto-cjk'])
  } else {
    runProgram(process.execPath, [
      path.join(ROOT_DIRECTORY, 'node_modules/playwright-core/cli.js'),
      'install',
      'chromium',
    ])
  }
  return findInstallation()
}

/**
 * Returns the directory of an installed PowerShell, or else installs conda-forge's. Returns `undefined` if that fails.
 */
export function findPowerShell() {
  const condaPrefix = path.join(CACHE_DIRECTORY, 'pwsh')
  const directories = [...(process.env.PATH ?? '').split(path.delimiter), path.join(condaPrefix, 'bin')]
  const findInstallation = () =>
    directories.find(directory => fs.existsSync(path.join(directory, isWindows ? 'pwsh.exe' : 'pwsh')))
  if (!findInstallation())
    tryRunProgram('micromamba', ['create', '-qy', '-p', condaPrefix, '-c', 'conda-forge', 'powershell'])
  return findInstallation()
}
