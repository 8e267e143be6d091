// Checks that no module of the core imports from a later layer of src/lib.rs, and that imports form no cycle.

import fs from 'node:fs'
import path from 'node:path'

/** Expands the use tree at the start of `text`: `a::{b, c::d}` yields `a::b` and `a::c::d`. */
function expandUseTree(text) {
  const prefixes = ['']
  const paths = []
  let current = ''
  for (const [token] of text.matchAll(/[\w:*]+|[{},]|[^\s]/g)) {
    if (token === '{') prefixes.push(prefixes.at(-1) + current)
    else if (current) paths.push(prefixes.at(-1) + current)
    if (token === '}') prefixes.pop()
    current = /^[\w:*]/.test(token) ? token : ''
    if (prefixes.length <= 1 && (!current || paths.length > 0)) break
  }
  return paths
}

/** Maps each module under `directory`, such as `review::run`, to the set of modules that it imports from. */
function buildImportGraph(directory) {
  const files = fs.readdirSync(directory, { recursive: true }).filter(name => name.endsWith('.rs') && name !== 'lib.rs')
  const sources = new Map(
    files.map(name => [
      name.replace(/([\\/]mod)?\.rs$/, '').replaceAll(path.sep, '::'),
      fs
        .readFileSync(path.join(directory, name), 'utf8')
        .split('#[cfg(test)]')[0]
        .replace(/\/\/.*|\bpub\(in [^)]*\)/g, ''),
    ]),
  )
  const findContainingModule = segments =>
    segments.length === 0 || sources.has(segments.join('::')) ? segments : findContainingModule(segments.slice(0, -1))
  const imports = new Map()
  for (const [module, source] of sources) {
    const moduleSegments = module.split('::')
    const pathStarts = source.matchAll(/(?<![$\w:])(crate|super)::|\buse (?!crate::|super::)/g)
    const targets = [...pathStarts].flatMap(({ 0: start, 1: base, index }) => {
      const baseSegments = { crate: [], super: moduleSegments.slice(0, -1) }[base] ?? moduleSegments
      return expandUseTree(source.slice(index + start.length)).map(name =>
        findContainingModule([...baseSegments, ...name.split('::')]).join('::'),
      )
    })
    imports.set(module, new Set(targets.filter(target => target && target !== module)))
  }
  return imports
}

/** Returns one message per layer violation or import cycle in the crate whose sources are in `directory`. */
export function findLayerViolations(directory) {
  const layers = fs.readFileSync(path.join(directory, 'lib.rs'), 'utf8').split('// Layer: ')
  const getLayerIndex = module => layers.findIndex(layer => layer.includes(`mod ${module.split('::')[0]};`))
  const imports = buildImportGraph(directory)
  const violations = []
  const visited = new Set()
  function visitModule(module, ancestors) {
    if (ancestors.includes(module))
      violations.push(`import cycle: ${[...ancestors.slice(ancestors.indexOf(module)), module].join(' → ')}`)
    if (visited.has(module)) return
    visited.add(module)
    for (const target of imports.get(module)) {
      if (getLayerIndex(target) > getLayerIndex(module))
        violations.push(`${module} imports ${target}, which is in a later layer`)
      visitModule(target, [...ancestors, module])
    }
  }
  for (const module of imports.keys()) visitModule(module, [])
  return violations
}
