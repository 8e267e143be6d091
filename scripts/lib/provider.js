// A scripted model provider on loopback. It implements OpenAI's chat format and Anthropic's, which DeepSeek's adapter
// uses.

import http from 'node:http'
import { json } from 'node:stream/consumers'

const extractText = content =>
  typeof content === 'string' ? content : (content ?? []).map(part => part.text ?? extractText(part.content)).join('')

/** Extracts the model, the tool names and the message texts from a request `body` in either format. */
function normalizeRequest(url, body) {
  const messages = body.messages.map(({ role, content }) => ({ role, text: extractText(content) }))
  if (body.system) messages.unshift({ role: 'system', text: extractText(body.system) })
  const tools = (body.tools ?? []).map(tool => tool.function?.name ?? tool.name)
  return { url, body, model: body.model, tools, messages, text: messages.map(({ text }) => text).join('\n') }
}

function* generateOpenAiEvents({ thinking, text, calls, isTruncated, usage }) {
  const createChunk = (delta, reason = null) => ({ id: 'reply', choices: [{ index: 0, delta, finish_reason: reason }] })
  if (thinking) yield createChunk({ reasoning_content: thinking })
  if (text) yield createChunk({ content: text })
  for (const [index, { id, name, args }] of calls.entries()) {
    yield createChunk({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: args } }] })
  }
  const tokenCounts = { prompt_tokens: 4000, completion_tokens: 100, prompt_tokens_details: { cached_tokens: 3000 } }
  yield {
    ...createChunk({}, isTruncated ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop'),
    ...(usage && { usage: tokenCounts }),
  }
}

export const signThinking = thinking => Buffer.from(`signed:${thinking}`).toString('base64')

function* generateAnthropicEvents({ thinking, text, calls, isTruncated }, model) {
  const usage = { input_tokens: 1000, cache_read_input_tokens: 3000, output_tokens: 0 }
  yield {
    type: 'message_start',
    message: { id: 'reply', type: 'message', role: 'assistant', model, content: [], usage },
  }
  const blocks = [
    thinking && [
      { type: 'thinking', thinking: '' },
      { type: 'thinking_delta', thinking },
      { type: 'signature_delta', signature: signThinking(thinking) },
    ],
    text && [
      { type: 'text', text: '' },
      { type: 'text_delta', text },
    ],
    ...calls.map(({ id, name, args }) => [
      { type: 'tool_use', id, name, input: {} },
      { type: 'input_json_delta', partial_json: args },
    ]),
  ]
  for (const [index, [block, ...deltas]] of blocks.filter(Boolean).entries()) {
    yield { type: 'content_block_start', index, content_block: block }
    for (const delta of deltas) yield { type: 'content_block_delta', index, delta }
    yield { type: 'content_block_stop', index }
  }
  const reason = isTruncated ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn'
  yield { type: 'message_delta', delta: { stop_reason: reason }, usage: { output_tokens: 100 } }
  yield { type: 'message_stop' }
}

/**
 * `handleRequest(request)` returns a string, `{text?, thinking?, calls?: [name, args][], isTruncated?, usage?}`,
 * `{status, message}`, `{status, body}`, or `{events}`, which are streamed verbatim.
 * It may be asynchronous; `request.closed` resolves when the host closes the connection.
 */
export async function startProvider(handleRequest) {
  let callCount = 0
  const server = http.createServer(async (incoming, response) => {
    const body = await json(incoming).catch(() => undefined)
    if (!body?.messages) return response.writeHead(404).end()
    const closed = new Promise(resolve => response.on('close', resolve))
    const scriptedReply = await handleRequest({ ...normalizeRequest(incoming.url, body), closed })
    const reply = { usage: true, ...(typeof scriptedReply === 'string' ? { text: scriptedReply } : scriptedReply) }
    if (reply.status) {
      response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers })
      return response.end(
        JSON.stringify(reply.body ?? { error: { type: 'error', message: reply.message ?? 'scripted failure' } }),
      )
    }
    reply.calls = (reply.calls ?? []).map(([name, args = {}]) => ({
      id: `call_${process.pid}_${++callCount}`,
      name,
      args: typeof args === 'string' ? args : JSON.stringify(args),
    }))
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    const isAnthropic = incoming.url.includes('/messages')
    for (const event of reply.events ??
      (isAnthropic ? generateAnthropicEvents(reply, body.model) : generateOpenAiEvents(reply))) {
      response.write(`${isAnthropic ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`)
    }
    response.end(isAnthropic ? '' : 'data: [DONE]\n\n')
  })
  await new Promise(resolve => server.listen(0, '127.0.0.1', resolve))
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    stop() {
      server.closeAllConnections()
      server.close()
    },
  }
}
