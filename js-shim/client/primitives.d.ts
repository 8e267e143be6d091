// The subset of the host's UI components that the client uses.

declare module '@deepseek-ai/dsh-client-ui-primitives' {
  import type { ComponentProps, ComponentType, ReactNode, RefObject } from 'react'

  export const Button: ComponentType<
    ComponentProps<'button'> & { variant?: 'primary' | 'outline' | 'ghost'; size?: 'sm' | 'md' }
  >
  export const Switch: ComponentType<{ checked: boolean; label: string; onChange(checked: boolean): void }>
  export const Tag: ComponentType<{ tone: string; children: ReactNode }>
  export const Checkbox: ComponentType<{ checked: boolean; label: string; onChange(checked: boolean): void }>
  export const IconChevronDownOutlineRegular: ComponentType<{ size: number }>
  export const MarkdownText: ComponentType<{ text: string; labels: object; variant: 'compact' }>
  export const MarkdownDelegateProvider: ComponentType<{
    openFile?(path: string, position?: object): void
    children: ReactNode
  }>
  export const Modal: ComponentType<{
    open: boolean
    title: string
    closeLabel: string
    className?: string
    onClose(): void
    children: ReactNode
  }>

  export const SettingsForm: ComponentType<{
    state: Record<'available' | 'writable' | 'dirty' | 'invalid' | 'saving' | 'failed', boolean>
    labels: Record<'unavailable' | 'readOnly' | 'saveFailed' | 'save' | 'saving', string>
    onSave(): void
    /** Called when the form closes. */
    onDiscard(): void
    children: ReactNode
  }>

  export type MenuItem = { id: string; label: ReactNode } | { id: string; type: 'label'; text: string }
  export const Menu: ComponentType<{
    open: boolean
    anchor: ReactNode
    items: MenuItem[]
    selectedId: string
    portal: boolean
    align: 'start' | 'end'
    className: string
    listClassName: string
    onSelect(id: string): void
    onClose(): void
  }>

  type Ref = RefObject<HTMLElement>
  export function useDismissOnOutsidePointer(
    containerRef: Ref,
    open: boolean,
    setOpen: (open: boolean) => void,
    triggerRef: Ref,
  ): void
}
