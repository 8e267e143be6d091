// Converts the core's tool specifications to the host's tool definitions.

import type { Hook, JsonValue, Reply, ToolCall, ToolSpec } from '../generated/protocol.ts'
import type { ToolExecution } from './api.ts'
import { truncateArguments } from './log.ts'

/** The result of a tool or command to which the core did not reply. */
export const INTERRUPTED_MESSAGE =
  'Advisor unavailable (INTERRUPTED): the review was cancelled, or the plugin restarted. Try again.'

interface ToolOutput {
  text: string
  advisor?: JsonValue
}

export function convertExecution({ callId, name, arguments: args, parent }: ToolExecution): {
  call: ToolCall
  isNested: boolean
} {
  return {
    call: { id: callId, name, arguments: truncateArguments(JSON.stringify(args ?? {})) },
    isNested: parent !== undefined,
  }
}

export function defineTool(spec: ToolSpec, callHook: (hook: Hook, signal: AbortSignal) => Promise<Reply>): object {
  return {
    ...spec,
    output: {
      schema: {
        type: 'object',
        properties: { text: { type: 'string' } },
        required: ['text'],
        additionalProperties: true,
      },
      render: (_: unknown, { text }: ToolOutput) => [{ type: 'text', text }],
      presentationMeta: (_: unknown, { advisor = null }: ToolOutput) => ({ advisor }),
    },
    async execute(_: unknown, execution: ToolExecution): Promise<ToolOutput> {
      const reply = await callHook({ executeTool: convertExecution(execution) }, execution.signal)
      if (reply.type === 'toolError') throw new Error(reply.message)
      return reply.type === 'toolResult' ? { text: reply.text, advisor: reply.metadata } : { text: INTERRUPTED_MESSAGE }
    },
  }
}
