// Every difference between DSH versions, detected by feature. The host side and the client both import this module,
// so it uses neither Node nor the DOM.

import type { ClientContext, ModelCatalogue, RpcResult } from './client/api.ts'
import type { LogEntry } from './generated/protocol.ts'
import type { Agent, Context, Message, Row, Services, Session, SessionEvent } from './host/api.ts'

/** The methods without which no review can run, by service. */
const REQUIRED_METHODS: { [Name in keyof Services]?: (keyof Services[Name])[] } = {
  agents: ['list'],
  llm: ['stream', 'resolveModelInfo'],
  systemPrompt: ['section'],
  tools: ['register'],
}

/** A profile may lack these services, but one that exists must have these methods. */
const CONDITIONAL_METHODS: typeof REQUIRED_METHODS = {
  commands: ['register'],
  fs: ['resolve', 'contains', 'processPath', 'readBytes'],
  storageDomain: ['open'],
  subprocess: ['spawn', 'resolveExecutable'],
}

function listMissingMethods(name: string, target: unknown, methods: PropertyKey[]): string[] {
  if (!target) return [name]
  const isMissing = (method: PropertyKey) => typeof (target as Record<PropertyKey, unknown>)[method] !== 'function'
  return methods.filter(isMissing).map(method => `${name}.${String(method)}`)
}

export function listMissingServices(ctx: Context): string[] {
  return Object.entries({ ...REQUIRED_METHODS, ...CONDITIONAL_METHODS }).flatMap(([name, methods]) => {
    const service = ctx.get(name as keyof Services)
    return service || name in REQUIRED_METHODS ? listMissingMethods(name, service, methods) : []
  })
}

export function listMissingAgentMethods(agent: Agent): string[] {
  return [
    ...listMissingMethods('agent', agent, ['steer', 'cancel']),
    ...listMissingMethods('session', agent.session, ['eventAt', 'requestHeader']),
    ...(typeof agent.session?.seq === 'number' ? [] : ['session.seq']),
  ]
}

/**
 * Returns the hooks and log events that a completed turn must have produced and that are not in `observedNames`.
 * The host accepts a listener for any name, so a renamed hook is detectable only because it never fires.
 */
export function listMissingEvents(observedNames: Set<string>): string[] {
  const expected = ['agent/pre-step', 'agent/turn-stopping', 'user/message', 'assistant/message']
  if (observedNames.has('tools/pre-execute')) expected.push('tool/result')
  if (observedNames.has('tool/result:success')) expected.push('tools/pre-execute')
  return expected.filter(name => !observedNames.has(name))
}

/** Returns the session's initial directory. From 0.2.3, the sandbox's root follows directory changes instead. */
export function getWorkspaceRoot(ctx: Context, session: Session): string | undefined {
  return session.header.cwd ?? ctx.get('sandboxPolicy')?.resolve({ session }).workspaceRoot
}

/** From 0.2.3, the event is `workspace-root/change`, and it may select a remote host. */
export function convertDirectoryChange(event: SessionEvent): LogEntry | undefined {
  if (event.type !== 'working-directory/change' && event.type !== 'workspace-root/change') return
  const { cwd, host } = event.data
  return { directoryChanged: { directory: host?.cwd ?? cwd, isRemote: host !== undefined } }
}

/** From 0.2.3, a system message has one block per section, and later messages contain only the updated sections. */
export function convertSystemMessage({ content, source }: Message, truncate: (text: string) => string): LogEntry {
  if (!source.sections) {
    const text = truncate(content.map(block => block.text ?? '').join('\n'))
    return { system: { isReset: true, sections: [{ name: '', order: 0, text }] } }
  }
  const sections = source.sections.map(({ name, order = 0, contentIndex = -1 }) => ({
    name,
    order,
    text: truncate(content[contentIndex]?.text ?? ''),
  }))
  return { system: { isReset: source.reset === true, sections } }
}

/** Returns the rows of the `--patch` files. From 0.2.3, the host stores only their paths. */
export function listOverlayRows(profile: Services['profileContext'], readRows: (file: string) => Row[]): Row[] {
  return profile.overlays ?? profile.overlayPaths?.flatMap(readRows) ?? []
}

/** `stateOf` is deprecated from 0.2.2. Without it, a plan is reviewed whenever the working model submits one. */
export function isInPlanMode(ctx: Context, session: Session): boolean {
  const projections = ctx.get('sessionProjections')
  return projections?.stateOf ? (projections.stateOf(session, 'plan')?.active ?? false) : true
}

/** From 0.4, the keys of the browser's remote services have `:` in place of `.`. */
export function getRemoteService<Service>(ctx: ClientContext, namespace: string): Service | undefined {
  return (ctx.get(`remote:${namespace}`) ?? ctx.get(`remote.${namespace}`)) as Service | undefined
}

/** From 0.2.3, the catalogue belongs to `remote.models`. */
export function fetchModelCatalogue(ctx: ClientContext): Promise<RpcResult<ModelCatalogue>> | undefined {
  type CatalogueFetcher = () => Promise<RpcResult<ModelCatalogue>>
  return (
    getRemoteService<{ catalog?: CatalogueFetcher }>(ctx, 'models')?.catalog?.() ??
    getRemoteService<{ modelCatalog?: CatalogueFetcher }>(ctx, 'session')?.modelCatalog?.()
  )
}
