// The subset of the host's browser API that the client uses.

import type { ComponentType } from 'react'
import type { Route } from '../generated/protocol.ts'

export type RpcResult<T> = { ok: true; value: T } | { ok: false; error: { code: string; message: string } }
export type Translate = (key: string, values?: Record<string, string | number>) => string

export interface ExternalStore<T> {
  getSnapshot(): T
  subscribe(listener: () => void): () => void
}

export interface ModelCatalogue {
  default: Route
  groups: {
    id: string
    name: string
    models: { id: string; name: string; reasoning?: { efforts: { id: string; name: string }[] } }[]
  }[]
}

export interface ClientContext {
  get(name: 'remote'): { $on(event: string, listener: () => void): () => void } | undefined
  get(name: string): unknown
  inject(names: string[], apply: (ctx: ClientContext) => void): void
  effect(setup: () => () => void): void
  slots: {
    inject(name: string, register: () => unknown): void
    register<Props>(options: object, component: ComponentType<Props>): unknown
  }
  locale: ExternalStore<{ active: string }> & {
    register(namespace: string, messages: object): () => void
    bind(namespace: string): Translate
  }
  configForms: { get(rowId: string): ExternalStore<{ revision?: number }> }
  uiConversation: { events: { register(definition: object): unknown } }
  connection: {
    rpc: { call<T>(channel: string, method: string, payload: object, signal?: AbortSignal): Promise<RpcResult<T>> }
  }
}

export interface RemoteCommands {
  execute(
    sessionId: string,
    line: string,
    attachments: [],
  ): Promise<RpcResult<{ result: { kind: string; text?: string } }>>
}

export async function unwrapResult<T>(pendingResult: Promise<RpcResult<T>> | undefined): Promise<T> {
  const result = await pendingResult
  if (!result) throw new Error('this DSH does not provide the remote method')
  if (result.ok) return result.value
  throw Object.assign(new Error(result.error.message), { code: result.error.code })
}
