// Executes the core's requests to the host's models.

import { randomUUID } from 'node:crypto'
import type {
  HostError,
  JsonValue,
  ModelCall,
  ModelMessage,
  ModelReply,
  Outcome,
  Route,
  StreamPhase,
} from '../generated/protocol.ts'
import { type Context, type RawHostError, requireService } from './api.ts'

export function toHostError(error: unknown): HostError {
  const { code, message, providerRetryAfterMs } = (error ?? {}) as RawHostError
  return {
    code: typeof code === 'string' ? code : 'UNKNOWN',
    message: String(message ?? error),
    retryAfterMs: providerRetryAfterMs ?? null,
  }
}

function toHostMessage(message: ModelMessage, { provider, model }: Route) {
  const id = randomUUID()
  if (message.role === 'assistant') {
    const source = { kind: 'model', provider, model, ...(message.replayState && { replayState: message.replayState }) }
    return { id, role: 'assistant', content: message.blocks, source }
  }
  const content = [{ type: 'text', text: message.text }]
  if (message.role === 'user') return { role: 'user', content }
  const { callId, isError } = message
  return { id, role: 'tool', toolCallId: callId, isError, content, source: { kind: 'tool', callId } }
}

const PROGRESS_INTERVAL_MS = 1000

export async function callModel(
  ctx: Context,
  call: ModelCall,
  signal: AbortSignal,
  onProgress: (phase: StreamPhase) => void,
): Promise<Outcome> {
  const blocks: JsonValue[] = []
  const reply: ModelReply = { blocks: [], replayState: null, finishReason: '', error: null, usage: null }
  const stream = requireService(ctx, 'llm').stream({
    provider: call.route.provider,
    model: call.route.model,
    system: call.system,
    messages: call.messages.map(message => toHostMessage(message, call.route)),
    sessionId: call.cacheId,
    signal,
    ...(call.maxTokens !== null && { maxTokens: call.maxTokens }),
    ...(call.tools.length > 0 && { tools: call.tools }),
    ...(call.route.effort !== undefined && { reasoningEffort: call.route.effort }),
    ...(call.temperature !== null && { temperature: call.temperature }),
  })
  let lastProgress = { phase: '', timestampMs: 0 }
  for await (const chunk of stream) {
    if (chunk.type === 'block-end') {
      blocks[chunk.index] = chunk.block
    } else if (chunk.type === 'usage') {
      const { inputTokens = 0, outputTokens = 0, cacheReadTokens = 0, cacheWriteTokens = 0 } = chunk.usage
      reply.usage = {
        input: inputTokens,
        output: outputTokens,
        cacheRead: cacheReadTokens,
        cacheWrite: cacheWriteTokens,
      }
    } else if (chunk.type === 'finish') {
      reply.finishReason = chunk.reason.kind
      reply.error = chunk.reason.failure ? toHostError(chunk.reason.failure) : null
      reply.replayState = chunk.replayState ?? null
    } else if (chunk.type !== 'block-start' && !signal.aborted) {
      const phase = chunk.type === 'text-delta' ? 'writing' : 'thinking'
      if (phase === lastProgress.phase && Date.now() - lastProgress.timestampMs < PROGRESS_INTERVAL_MS) continue
      lastProgress = { phase, timestampMs: Date.now() }
      onProgress(phase)
    }
  }
  return { model: { ...reply, blocks: blocks.filter(Boolean) } }
}

export async function getModelInfo(ctx: Context, route: Route, signal: AbortSignal): Promise<Outcome> {
  const { context, reasoning, defaultMaxTokens } = await requireService(ctx, 'llm').resolveModelInfo(
    route.provider,
    route.model,
    signal,
  )
  return {
    modelInfo: {
      contextWindow: context?.contextWindow ?? null,
      maxOutputTokens: defaultMaxTokens ?? null,
      efforts: reasoning?.efforts.map(effort => effort.id) ?? [],
    },
  }
}

export async function listModels(ctx: Context): Promise<Outcome> {
  const llm = requireService(ctx, 'llm')
  const modelLists = llm.listProviders().map(async ({ id: provider, name: providerName = provider }) => {
    const models = await llm.listModels(provider).catch(() => [])
    return models.map(({ id: model, name = model, description = '' }) => ({
      route: { provider, model },
      providerName,
      name,
      description,
    }))
  })
  return { models: (await Promise.all(modelLists)).flat() }
}
