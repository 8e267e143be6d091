// Provides the host's services and translations to the plugin's components, and isolates their rendering errors.

import {
  Component,
  type ComponentType,
  createContext,
  type ReactNode,
  useContext,
  useMemo,
  useSyncExternalStore,
} from 'react'
import { type ClientContext, type ExternalStore, type Translate, unwrapResult } from './api.ts'

export const NAMESPACE = 'dsh-advisor-rs'

export interface Host {
  ctx: ClientContext
  t: Translate
  lang: string
  /** Calls an RPC `method` defined in `host/remote.ts`. */
  callRemote<T>(method: string, args: object, signal?: AbortSignal): Promise<T>
}

const HostContext = createContext<Host | undefined>(undefined)

export const useHost = () => useContext(HostContext) as Host

export function useExternalStore<T>(store: ExternalStore<T>): T {
  const subscribe = useMemo(() => store.subscribe.bind(store), [store])
  return useSyncExternalStore(subscribe, () => store.getSnapshot())
}

/** Confines a rendering error to `children`. */
export class ErrorBoundary extends Component<{ fallback: ReactNode; children: ReactNode }, { hasError: boolean }> {
  override state = { hasError: false }

  static getDerivedStateFromError() {
    return { hasError: true }
  }

  override render() {
    return this.state.hasError ? this.props.fallback : this.props.children
  }
}

export function RenderError() {
  return <span className="adv-quiet">{useHost().t('broken')}</span>
}

export function wrapWithHostContext<Props extends object>(
  ctx: ClientContext,
  WrappedComponent: ComponentType<Props>,
): ComponentType<Props> {
  return function HostContextWrapper(props) {
    const lang = useExternalStore(ctx.locale).active
    const host = useMemo<Host>(
      () => ({
        ctx,
        lang,
        t: ctx.locale.bind(NAMESPACE),
        callRemote: (method, args, signal) =>
          unwrapResult(ctx.connection.rpc.call('/api', `advisor/${method}`, { args }, signal)),
      }),
      [lang],
    )
    return (
      <HostContext.Provider value={host}>
        <ErrorBoundary fallback={<RenderError />}>
          <WrappedComponent {...props} />
        </ErrorBoundary>
      </HostContext.Provider>
    )
  }
}
