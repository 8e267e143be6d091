// Builds dist/ and the generated files.

import fs from 'node:fs'
import path from 'node:path'
import { generateNotices } from './lib/notices.js'
import { ROOT_DIRECTORY, runProgram } from './lib/run.js'
import { installPackages } from './lib/setup.js'
import { writeSourceHash } from './lib/source-hash.js'
import { buildWasmModules } from './lib/wasm.js'

installPackages()
const { build, transform } = await import('esbuild')
const outputDirectory = path.join(ROOT_DIRECTORY, 'dist')
fs.mkdirSync(outputDirectory, { recursive: true })

runProgram('cargo', ['run', '--quiet', '--locked', '--example', 'generate', '--features', 'generate'])
const [coreGlue, setupGlue] = await buildWasmModules(['core', 'setup'], outputDirectory)
const glueSources = { 'core-glue': coreGlue, 'setup-glue': setupGlue }

const assetPlugin = {
  name: 'advisor',
  setup(bundler) {
    bundler.onResolve({ filter: /^(core|setup)-glue$/ }, file => ({ path: file.path, namespace: 'glue' }))
    bundler.onLoad({ filter: /./, namespace: 'glue' }, file => ({
      contents: `export default function createGlue() {\n${glueSources[file.path]}\nreturn wasm_bindgen\n}`,
    }))
    bundler.onLoad({ filter: /\.css$/ }, async file => ({
      contents: (await transform(fs.readFileSync(file.path, 'utf8'), { loader: 'css', minify: true })).code,
      loader: 'text',
    }))
  },
}
const commonOptions = {
  absWorkingDir: ROOT_DIRECTORY,
  bundle: true,
  outdir: outputDirectory,
  charset: 'utf8',
  plugins: [assetPlugin],
  logLevel: 'warning',
}

// DSH runs plugins on its bundled Node 24.
const nodeOptions = {
  ...commonOptions,
  platform: 'node',
  format: 'esm',
  target: 'node24',
  external: ['@deepseek-ai/*'],
}

await build({
  ...nodeOptions,
  entryPoints: {
    index: 'js-shim/index.ts',
    preset: 'js-shim/preset.ts',
    'former-preset': 'js-shim/fallback-preset.ts',
  },
})

const { metafile } = await build({
  ...nodeOptions,
  entryPoints: ['js-shim/cli.ts'],
  banner: { js: '#!/usr/bin/env node' },
  metafile: true,
})
fs.writeFileSync(path.join(outputDirectory, 'NOTICES.txt'), generateNotices(Object.keys(metafile.inputs)))
fs.chmodSync(path.join(outputDirectory, 'cli.js'), 0o755)

// The host loads the client bundle as a classic script that registers a factory.
await build({
  ...commonOptions,
  entryPoints: { client: 'js-shim/client/index.tsx' },
  format: 'cjs',
  target: 'es2024',
  minify: true,
  external: ['react', 'react-dom', 'react/jsx-runtime', '@deepseek-ai/*'],
  banner: { js: 'window.__ModuleLoader__.load({id:"dsh-advisor-rs",factory(require){var module={};' },
  footer: { js: 'return module.exports}})' },
})

writeSourceHash()
